// The lists above the picture: hazards, risks, causes, what is destroyed, and the rest.

/** @param {Entry} entry */
function placeName(entry) {
  return entry.place ? page.places[entry.place].name : "";
}

/** @param {Entry} alert a hazard, a risk or a finding */
function alertRow(alert) {
  return selector(`row alert ${alert.label}`, alert.key,
    el("span", `badge ${alert.label}`, alert.label),
    el("span", "summary", alert.summary, alert.subject && el("span", "tags", ` ${alert.subject}`)),
    el("span", "tags", placeName(alert) || alert.tags));
}

/** @param {Cause} cause */
function causeRow(cause) {
  return selector(`row ${cause.label}`, cause.key,
    el("span", `badge ${cause.label}`, cause.label), el("span", "summary", cause.summary),
    el("span", "tags", [placeName(cause), cause.author].filter(Boolean).join(" ")),
    el("span", "line", cause.risky && el("span", "badge risk", "risk"), cause.glimpse && el("code", "", cause.glimpse),
      cause.destroys ? el("b", "", breakable(`destroys ${cause.destroys}`)) : cause.tally));
}

/**
 * @param {Entry[]} alerts
 * @param {Cause[]} causes
 */
function drawRows(alerts, causes) {
  // Each sort has its own pages, so that many hazards cannot push a risk out of sight.
  const sizes = new Map([["hazard", 4], ["risk", 12]]);
  const sorts = [...Map.groupBy(alerts, (alert) => alert.label)];
  fill(byId("alerts"), ...sorts.map(([label, same]) => paged(same, sizes.get(label) ?? 100, alertRow)));
  fill(byId("causes"), paged(causes, 8, causeRow));
}

/** No search, filter or limit touches this list. It is one stop for the Tab key. */
function drawDestroys() {
  const ids = [...page.nodes.keys()].filter((id) => page.nodes[id].destroys);
  const instances = ids.reduce((sum, id) => sum + (page.nodes[id].instances?.length ?? 0), 0);
  const chips = ids.map(changeLink);
  for (const [i, chip] of chips.entries()) {
    chip.tabIndex = i === 0 ? 0 : -1;
    chip.addEventListener("keydown", (event) => {
      const next = chips[i + ({ ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key] ?? NaN)];
      if (!next) return;
      event.preventDefault();
      [chip.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    });
  }
  const title = el("h2", "", `${instances.toLocaleString("en")} deleted or replaced`);
  fill(byId("destroys"), title, el("div", "chips", chips)).hidden = ids.length === 0;
}

function drawAsides() {
  const ordered = page.asides.toSorted((a, b) => Number(b.leads) - Number(a.leads));
  fill(byId("asides"), ordered.map((aside) => el("section", "list", el("h2", "", aside.title), paged(aside.items, 10, noteView))));
}
