// The picture: nodes are buttons, placed by dagre over an SVG of the edges.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Box
 * @typedef {{setGraph(options: object): void, graph(): {width: number, height: number},
 *   setNode(id: string, size: object): void, node(id: string): Box,
 *   setEdge(from: string, to: string, options: object): void, edge(from: string, to: string): {points: Point[]}}} Layout
 */

/** @type {{graphlib: {Graph: new () => Layout}, layout(graph: Layout): void}} */
const layoutLibrary = Reflect.get(globalThis, "dagre");

const columnGap = 34;
const groupGap = 26;
const mostCentred = 16;

/** What is on screen now. */
const drawn = {
  /** @type {Map<number, HTMLButtonElement>} */ nodes: new Map(),
  /** @type {{edge: Edge, cause: Cause, path: SVGElement}[]} */ lines: [],
  width: 0,
  height: 0,
};

/** @param {number} id */
function nodeButton(id) {
  const node = page.nodes[id];
  const cause = causeAt.get(id);
  const file = !!node.place && el("span", "file", breakable(page.places[node.place].name));
  const view = selector(`node ${node.kind} ${cause?.label ?? node.action ?? ""}`, node.key);
  view.dataset.id = String(id);
  if (cause) return fill(view, kicker(cause), el("span", "title", breakable(node.title)), file);
  if (node.kind === "fact") return fill(view, el("span", "title", breakable(node.title)));
  view.classList.toggle("stacked", (node.instances?.length ?? 0) > 1);
  return fill(view,
    el("span", "kicker", el("span", "symbol", `${node.symbol} ${node.action}`), node.note && el("span", "count", node.note),
      [...new Set(alertsOn(id).map((alert) => alert.label))].map((label) => el("span", `badge ${label}`, label))),
    el("span", "title", breakable(node.title)), node.objects && el("span", "file", node.objects));
}

/**
 * @param {Branch[]} group
 * @param {Map<number, HTMLElement>} views
 */
function layOut(group, views) {
  const layout = new layoutLibrary.graphlib.Graph();
  // Centred on many changes, their cause would be far down the page.
  const align = views.size > mostCentred ? "UL" : undefined;
  layout.setGraph({ rankdir: "LR", align, nodesep: 16, edgesep: 10, ranksep: columnGap });
  for (const [id, view] of views) layout.setNode(`n${id}`, { width: view.offsetWidth, height: view.offsetHeight });
  // An unseen node before the causes holds them all in the first column.
  layout.setNode("start", { width: 0, height: 0 });
  for (const { cause, edges } of group) {
    layout.setEdge("start", `n${cause.node}`, { weight: edges.length + 1 });
    for (const [from, to] of edges) layout.setEdge(`n${from}`, `n${to}`, {});
  }
  layoutLibrary.layout(layout);
  return layout;
}

/**
 * A curve from the right side of one node to the left side of another. It runs straight through
 * the columns between, in the lane that the layout kept free.
 * @param {Layout} layout
 * @param {Edge} edge
 */
function curve(layout, [fromId, toId]) {
  const from = layout.node(`n${fromId}`);
  const to = layout.node(`n${toId}`);
  const gaps = layout.edge(`n${fromId}`, `n${toId}`).points.slice(1, -1);
  const end = to.x - to.width / 2;
  let { y } = from;
  let path = `M${from.x + from.width / 2},${y}`;
  // The points alternate between a gap and a column.
  for (let i = 0; i < gaps.length; i += 2) {
    const { x } = gaps[i];
    const next = gaps[i + 1]?.y ?? to.y;
    path += `H${x - columnGap / 2}C${x},${y} ${x - 6},${next} ${x + columnGap / 2 - 6},${next}`;
    y = next;
  }
  return `${path}H${end - 1}m-5,-4l5,4l-5,4`;
}

/** @param {string} tag */
function svg(tag) {
  return document.createElementNS("http://www.w3.org/2000/svg", tag);
}

/** @param {Branch[]} branches */
function drawGraph(branches) {
  const canvas = svg("svg");
  canvas.setAttribute("aria-hidden", "true");
  drawn.nodes = new Map([...nodesOf(branches)].map((id) => [id, nodeButton(id)]));
  fill(byId("graph"), canvas, [...drawn.nodes.values()]);
  Object.assign(drawn, { lines: [], width: 0, height: 0 });

  // Measuring all before moving any saves the browser a reflow for each group.
  const groups = connectedGroups(branches).map((group) => {
    const ids = nodesOf(group);
    const views = new Map([...drawn.nodes].filter(([id]) => ids.has(id)));
    return { group, views, layout: layOut(group, views) };
  });
  for (const { group, views, layout } of groups) {
    for (const [id, view] of views) {
      const { x, y, width, height } = layout.node(`n${id}`);
      view.style.left = `${x - width / 2 - columnGap}px`;
      view.style.top = `${drawn.height + y - height / 2}px`;
    }
    for (const { cause, edges } of group) {
      for (const edge of edges) {
        const path = canvas.appendChild(svg("path"));
        path.setAttribute("class", cause.label);
        path.setAttribute("d", curve(layout, edge));
        path.setAttribute("transform", `translate(${-columnGap},${drawn.height})`);
        drawn.lines.push({ edge, cause, path });
      }
    }
    drawn.width = Math.max(drawn.width, layout.graph().width - columnGap);
    drawn.height += layout.graph().height + groupGap;
  }
}

/** @param {number} scale */
function scaleGraph(scale) {
  byId("graph").style.transform = `scale(${scale})`;
  byId("picture").style.width = `${drawn.width * scale}px`;
  byId("picture").style.height = `${drawn.height * scale}px`;
}

/**
 * Marks the edges that lead to a node and from it.
 * @param {number | undefined} id
 */
function highlight(id) {
  const through = new Set(id === undefined ? [] : page.causes.flatMap((cause) => edgesThrough([id], cause.edges)));
  for (const { edge, path } of drawn.lines) path.classList.toggle("lit", through.has(edge));
  // The picture is one stop for the Tab key.
  const stop = id !== undefined && drawn.nodes.has(id) ? id : drawn.nodes.keys().next().value;
  for (const [other, view] of drawn.nodes) view.tabIndex = other === stop ? 0 : -1;
}

/**
 * The node that an arrow key leads to: along an edge sideways, and to the nearest one up or down.
 * @param {number} id
 * @param {string} key
 * @returns {number | undefined}
 */
function neighbour(id, key) {
  const centre = (/** @type {number} */ node) => {
    const { x, y, width, height } = /** @type {HTMLElement} */ (drawn.nodes.get(node)).getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  const here = centre(id);
  const edges = drawn.lines.map((line) => line.edge);
  /** @type {Record<string, () => number[]>} */
  const candidates = {
    ArrowRight: () => edges.filter(([from]) => from === id).map(([, to]) => to),
    ArrowLeft: () => edges.filter(([, to]) => to === id).map(([from]) => from),
    ArrowDown: () => [...drawn.nodes.keys()].filter((other) => centre(other).y > here.y + 8),
    ArrowUp: () => [...drawn.nodes.keys()].filter((other) => centre(other).y < here.y - 8),
  };
  const distance = (/** @type {number} */ node) => Math.abs(centre(node).x - here.x) * 100 + Math.abs(centre(node).y - here.y);
  return candidates[key]().sort((a, b) => distance(a) - distance(b))[0];
}
