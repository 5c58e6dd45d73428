// Which nodes a search, the filters and the size limit leave to be drawn.

/** @typedef {{cause: Cause, edges: Edge[]}} Branch */

/** @param {number | undefined} index */
function placeText(index) {
  return index ? `${page.places[index].name}\n${page.places[index].source ?? ""}` : "";
}

/** @param {Value[] | undefined} values */
function valuesText(values) {
  return (values ?? []).flatMap(({ path, lines }) => [path, ...lines]).join("\n");
}

/** @param {Instance} instance */
function instanceText(instance) {
  return [instance.address, instance.object, valuesText(instance.values)].join("\n").toLowerCase();
}

/** @param {Entry} entry */
function entryText(entry) {
  const notes = [...entry.notes ?? [], ...entry.next ?? []].flatMap((note) => [note.text, placeText(note.place)]);
  return [entry.label, entry.summary, entry.subject, entry.tags, placeText(entry.place), ...notes].join("\n").toLowerCase();
}

/** The hazards and risks of each node. */
const alertsAt = Map.groupBy(page.alerts.flatMap((alert) => (alert.nodes ?? []).map((id) => ({ id, alert }))), ({ id }) => id);

/** @param {number} id */
function alertsOn(id) {
  return (alertsAt.get(id) ?? []).map(({ alert }) => alert);
}

/** What a search looks in, by node. */
const nodeTexts = page.nodes.map((node, id) => {
  const cause = causeAt.get(id);
  if (cause) return `${entryText(cause)}\n${cause.words}`;
  const alerts = alertsOn(id).flatMap((alert) => [alert.label, alert.tags]);
  return [node.title, node.action, placeText(node.place), ...alerts, ...(node.instances ?? []).map(instanceText)].join("\n").toLowerCase();
});

/** @param {number} id */
function causesOf(id) {
  return page.causes.filter((cause) => cause.edges.some(([, to]) => to === id));
}

/**
 * The nodes that edges lead to from the given ones, with those themselves.
 * @param {number[]} starts
 * @param {Edge[]} edges
 * @param {0 | 1} tail the end of an edge to leave by: 0 goes with the arrows, 1 against them
 */
function reach(starts, edges, tail) {
  const leaving = Map.groupBy(edges, (edge) => edge[tail]);
  const reached = new Set(starts);
  for (const id of reached) for (const edge of leaving.get(id) ?? []) reached.add(edge[1 - tail]);
  return reached;
}

/**
 * The edges that lead to the given nodes or on from them.
 * @param {number[]} ids
 * @param {Edge[]} edges
 */
function edgesThrough(ids, edges) {
  const before = reach(ids, edges, 1);
  const after = reach(ids, edges, 0);
  return edges.filter(([from, to]) => before.has(to) || after.has(from));
}

/**
 * @param {string} query in lower case
 * @param {Set<string>} hidden labels
 * @returns {Branch[]}
 */
function matchingBranches(query, hidden) {
  return page.causes.flatMap((cause) => {
    const found = [cause.node, ...cause.edges.map(([, to]) => to)].filter((id) => nodeTexts[id].includes(query));
    return hidden.has(cause.label) || found.length === 0 ? [] : [{ cause, edges: edgesThrough(found, cause.edges) }];
  });
}

/**
 * Cuts branches to about so many edges, of which no one cause takes all.
 * @param {Branch[]} branches
 * @param {number} limit
 */
function withinLimit(branches, limit) {
  const share = Math.ceil(limit / Math.min(branches.length, 4));
  /** @type {Branch[]} */
  const kept = [];
  for (const { cause, edges } of branches) {
    if (limit <= 0) break;
    kept.push({ cause, edges: edges.slice(0, share) });
    limit -= Math.min(edges.length, share) + 1;
  }
  return kept;
}

/** @param {Branch[]} branches */
function nodesOf(branches) {
  return new Set(branches.flatMap(({ cause, edges }) => [cause.node, ...edges.flat()]));
}

/**
 * Groups branches that share a node. Each group is laid out alone, which is quicker and keeps
 * the causes in their order.
 * @param {Branch[]} branches
 */
function connectedGroups(branches) {
  const forward = branches.flatMap((branch) => branch.edges);
  const both = forward.concat(forward.map(([from, to]) => [to, from]));
  /** @type {Branch[][]} */
  const groups = [];
  for (let left = branches; left.length > 0;) {
    const joined = reach([left[0].cause.node], both, 0);
    groups.push(left.filter(({ cause }) => joined.has(cause.node)));
    left = left.filter(({ cause }) => !joined.has(cause.node));
  }
  return groups;
}
