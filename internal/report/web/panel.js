// The side panel: the source, values and fix of what is selected.

/** @param {number | undefined} index */
function placeView(index) {
  if (!index) return undefined;
  const { name, source, link } = page.places[index];
  const heading = el(link ? "a" : "span", "file", name);
  if (link) heading.setAttribute("href", link);
  return el("div", "place", heading, source && el("code", "", source));
}

/** @param {Note} note */
function noteView(note) {
  return el("div", "note", note.label && el("b", "", note.label), note.text && el("span", "", note.text), placeView(note.place));
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
function part(title, content) {
  return content.length > 0 && el("section", "", el("h3", "", title), content);
}

/** @param {Entry} entry */
function kicker(entry) {
  return el("span", "kicker", el("span", `badge ${entry.label}`, entry.label), el("span", "tags", entry.tags));
}

/** @param {string} line */
function diffLine(line) {
  return el("code", { "-": "removed", "+": "added" }[line[0]] ?? "kept", line);
}

/** @param {Entry} entry */
function fixView(entry) {
  if (!entry.next) return undefined;
  const edits = (entry.edits ?? []).map((edit) => {
    const view = placeView(edit.place);
    view?.append(...edit.lines.map(diffLine));
    return view;
  });
  return el("section", "fix", entry.next.map(noteView), edits);
}

/**
 * A change's name as a button that selects it.
 * @param {number} id
 */
function changeLink(id) {
  const node = page.nodes[id];
  const after = [node.note, node.objects].filter(Boolean).join(" ");
  return selector(`chip ${node.action}`, node.key,
    el("span", "symbol", node.symbol), el("span", "", breakable(node.title), after && el("span", "count", ` ${after}`)));
}

/**
 * @param {Entry} entry
 * @param {Value[]} values
 * @param {string} title of the list of changes
 * @param {number[]} changes
 */
function entryView(entry, values, title, changes) {
  return [
    kicker(entry), el("h2", "", entry.summary), placeView(entry.place),
    entry.notes && el("section", "", entry.notes.map(noteView)),
    part("Values", values.map(valueView)),
    fixView(entry),
    part(title, paged(changes, 20, changeLink)),
  ];
}

/** @param {Cause} cause */
function causeView(cause) {
  const changes = [...new Set(cause.edges.map(([, to]) => to))].filter((id) => page.nodes[id].kind === "change");
  return entryView(cause, cause.values ?? [], cause.tally, changes);
}

/** @param {Value} value */
function valueView({ path, lines, forces }) {
  return el("div", "place", el("span", "file", path, forces && el("em", "", "forces replacement")), lines.map(diffLine));
}

/** @param {number[]} chain */
function chainView(chain) {
  const steps = chain.map((index) => page.steps[index]);
  return el("ol", "chain", steps.map((step, i) =>
    el("li", step.label ?? "", el("span", "", step.text), step.place !== steps[i - 1]?.place && placeView(step.place))));
}

/** @param {Instance} instance */
function instanceParts(instance) {
  return [part("Values", (instance.values ?? []).map(valueView)), part("Why", (instance.chains ?? []).map(chainView))];
}

/**
 * One of many instances, folded until it is opened.
 * @param {Instance} instance
 * @param {number} index
 */
function foldedInstance(instance, index) {
  const view = el("details", "", el("summary", "", breakable(instance.address), instance.object && el("span", "count", ` ${instance.object}`)));
  view.addEventListener("toggle", () => view.append(el("div", "", instanceParts(instance))), { once: true });
  view.open = index === 0;
  return view;
}

/**
 * @param {number} id
 * @param {string} query narrows the instances, if it matches any
 */
function changeView(id, query) {
  const node = page.nodes[id];
  const all = node.instances ?? [];
  const found = all.filter((instance) => instanceText(instance).includes(query));
  const instances = found.length > 0 ? found : all;
  const count = instances.length < all.length ? `${instances.length} of ${all.length}` : all.length.toLocaleString("en");
  return [
    el("span", "kicker", el("span", `badge ${node.action}`, node.action), el("span", "tags", `${node.text} ${node.note ?? ""}`)),
    el("h2", "address", breakable(node.title), node.objects && el("span", "count", ` ${node.objects}`)), placeView(node.place),
    ...alertsOn(id).map(alertRow),
    ...(all.length === 1 ? instanceParts(all[0]) : [part(`${count} instances`, paged(instances, 20, foldedInstance))]),
    ...causesOf(id).slice(0, 5).map(fixView),
  ];
}

/**
 * @param {number} id
 * @param {string} query
 * @returns {Child[]}
 */
function nodeView(id, query) {
  const node = page.nodes[id];
  const cause = causeAt.get(id);
  if (cause) return causeView(cause);
  if (node.kind === "change") return changeView(id, query);
  return [el("span", "kicker", el("span", "badge", "step")), el("h2", "", node.title), placeView(node.place), ...causesOf(id).map(fixView)];
}

/**
 * @param {string} key
 * @param {string} query
 * @returns {Child[]}
 */
function details(key, query) {
  const item = itemAt.get(key);
  if (item === undefined) return [el("p", "tags", "Nothing matches.")];
  return typeof item === "number" ? nodeView(item, query) : entryView(item, [], "Concerns", item.nodes ?? []);
}
