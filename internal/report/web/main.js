// The controls, and the drawing of the page from its state.

/** How many edges are drawn at first: as many as a browser lays out at once without a pause. */
const firstLimit = 160;

/** How the picture is drawn. A link does not keep this. */
const view = {
  limit: firstLimit,
  /** @type {number | "fit" | undefined} undefined fits the picture where it is then still legible */ scale: undefined,
};

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const panel = byId("panel");
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const narrow = matchMedia("(max-width: 860px)");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function query() {
  return state.search.trim().toLowerCase();
}

/** What the search and the filters leave. */
function matching() {
  const branches = matchingBranches(query(), state.hidden);
  const nodes = nodesOf(branches);
  const alerts = page.alerts.filter((alert) => entryText(alert).includes(query()));
  const has = (/** @type {string} */ key) => {
    const item = itemAt.get(key);
    return typeof item === "number" ? nodes.has(item) : item !== undefined && alerts.includes(item);
  };
  return { branches, nodes, alerts, has };
}

/** The node of what is selected, or the first that it concerns. */
function selectedNode() {
  const item = itemAt.get(state.selected);
  return typeof item === "number" ? item : item?.nodes?.[0];
}

function drawSelection() {
  highlight(selectedNode());
  for (const element of main.querySelectorAll("[data-key]")) {
    element.setAttribute("aria-current", String(element.getAttribute("data-key") === state.selected));
  }
  fill(panel, details(state.selected, query())).scrollTop = 0;
}

/**
 * On a phone the panel stands under what was chosen, or else under the causes.
 * @param {HTMLElement} [origin]
 */
function placePanel(origin) {
  if (!narrow.matches) {
    if (panel.previousElementSibling !== main) main.after(panel);
  } else if (!origin) {
    byId("causes").append(panel);
  } else {
    (origin.closest("#frame, #destroys") ?? origin).after(panel);
  }
}

/**
 * Selects something. Where a search or a filter hides it, they are lifted.
 * @param {string} key
 * @param {HTMLElement} origin the button that was pressed
 */
function choose(key, origin) {
  const inPanel = panel.contains(origin);
  state.selected = key;
  if (matching().has(key)) {
    drawSelection();
  } else {
    Object.assign(state, { search: "", hidden: new Set() });
    redraw();
  }
  if (inPanel) panel.focus({ preventScroll: true });
  else placePanel(origin.isConnected ? origin : undefined);
  if (narrow.matches) (origin.isConnected && origin.matches(".row") ? origin : panel).scrollIntoView();
  writeLink();
}

/** @param {string} text */
function search(text) {
  state.search = text;
  // The panel moves on to the first match, unless it shows one.
  const item = itemAt.get(state.selected);
  if (typeof item === "number" && !nodeTexts[item].includes(query())) state.selected = "";
  view.limit = firstLimit;
  redraw();
  writeLink();
}

function currentScale() {
  const [smallestLegible, whenScrolled, padding] = [0.55, 0.8, 28];
  const fit = Math.min(1, (byId("frame").clientWidth - padding) / drawn.width);
  if (view.scale === "fit") return fit;
  return view.scale ?? (fit < smallestLegible ? whenScrolled : fit);
}

/** @param {number | "fit"} scale */
function zoom(scale) {
  view.scale = scale === "fit" ? scale : Math.min(2, Math.max(0.2, scale));
  scaleGraph(currentScale());
}

/** Drawing makes new buttons, so the focus moves to the one in the old one's place, or else to the search. */
function redraw() {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const section = focused.closest("main > section");
  const { branches, nodes, alerts, has } = matching();
  if (!has(state.selected)) {
    const found = query() ? [...nodes].find((id) => nodeTexts[id].includes(query())) : undefined;
    state.selected = page.nodes[found ?? -1]?.key ?? alerts[0]?.key ?? branches[0]?.cause.key ?? "";
  }
  searchBox.value = state.search;
  drawRows(alerts, branches.map(({ cause }) => cause));
  placePanel();
  byId("chains").hidden = nodes.size === 0;
  drawGraph(withinLimit(branches, view.limit));
  scaleGraph(currentScale());
  drawSelection();

  byId("more").hidden = drawn.nodes.size === nodes.size;
  byId("status").textContent = statusText(nodes.size, alerts.length);
  for (const filter of byId("filters").querySelectorAll("button")) {
    filter.setAttribute("aria-pressed", String(!state.hidden.has(filter.value)));
  }
  if (!focused.isConnected) {
    const buttons = [...section?.querySelectorAll("button") ?? []];
    (buttons.find((other) => other.dataset.key === focused.dataset.key) ?? searchBox).focus();
  }
}

/**
 * @param {number} nodes that match
 * @param {number} alerts that match
 */
function statusText(nodes, alerts) {
  if (drawn.nodes.size < nodes) return `${drawn.nodes.size} of ${nodes.toLocaleString("en")} nodes drawn`;
  return nodes + alerts === 0 && (query() || state.hidden.size > 0) ? "Nothing matches" : "";
}

function drawFilters() {
  const filters = [...Map.groupBy(page.causes, (cause) => cause.label)].map(([label, causes]) => {
    const filter = button(`filter ${label}`, () => {
      if (!state.hidden.delete(label)) state.hidden.add(label);
      redraw();
      writeLink();
    }, label, el("span", "count", causes.length.toLocaleString("en")));
    filter.value = label;
    return filter;
  });
  fill(byId("filters"), filters);
}

function drawMore() {
  const before = new Set(drawn.nodes.keys());
  view.limit *= 2;
  redraw();
  [...drawn.nodes].find(([id]) => !before.has(id))?.[1].focus();
}

function isDark() {
  return state.theme ? state.theme === "dark" : prefersDark.matches;
}

function drawTheme() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", String(isDark()));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const id = /** @type {HTMLElement} */ (event.target).dataset.id;
  if (event.key === "/" && event.target !== searchBox) {
    searchBox.select();
    searchBox.focus();
  } else if (event.key === "Escape" && state.search) {
    search("");
  } else if (id && event.key.startsWith("Arrow")) {
    const next = drawn.nodes.get(neighbour(Number(id), event.key) ?? Number(id));
    next?.click();
    next?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function followLink() {
  readLink();
  drawTheme();
  redraw();
}

function listen() {
  prefersDark.addEventListener("change", drawTheme);
  narrow.addEventListener("change", () => placePanel());
  byId("theme").addEventListener("click", () => {
    state.theme = isDark() ? "light" : "dark";
    drawTheme();
    writeLink();
  });
  byId("zoom-in").addEventListener("click", () => zoom(currentScale() * 1.2));
  byId("zoom-out").addEventListener("click", () => zoom(currentScale() / 1.2));
  byId("zoom-fit").addEventListener("click", () => zoom("fit"));
  byId("more").addEventListener("click", drawMore);
  searchBox.addEventListener("input", () => search(searchBox.value));
  // The frame also narrows when the page gains a scroll bar, which is no resize of the window.
  new ResizeObserver(() => scaleGraph(currentScale())).observe(byId("zoom"));
  addEventListener("hashchange", followLink);
  addEventListener("keydown", onKey);
}

function start() {
  const empty = page.nodes.length + page.alerts.length === 0;
  const outcome = /** @type {HTMLElement} */ (document.querySelector("h1"));
  fill(outcome, breakable(outcome.textContent ?? ""));
  byId("app").hidden = false;
  panel.hidden = /** @type {HTMLElement} */ (searchBox.parentElement).hidden = empty;
  listen();
  drawFilters();
  drawDestroys();
  drawAsides();
  followLink();
  // The text report stays wherever scripts are blocked.
  document.body.classList.add("scripted");
}

start();
