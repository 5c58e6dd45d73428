// The page's data, as html_page.go writes it, and the one way in which text enters the document.

/**
 * @typedef {{name: string, source?: string, link?: string}} Place
 * @typedef {{label?: string, text?: string, place?: number}} Note
 * @typedef {{key: string, label: string, summary: string, tags: string, place: number, notes?: Note[], next?: Note[],
 *   edits?: {place: number, lines: string[]}[], subject?: string, nodes?: number[]}} Entry
 * @typedef {[number, number]} Edge
 * @typedef {{path: string, lines: string[], forces?: boolean}} Value
 * @typedef {Entry & {node: number, author?: string, words: string, glimpse?: string, values?: Value[], tally: string,
 *   destroys?: string, risky?: boolean, edges: Edge[]}} Cause
 * @typedef {{address: string, object?: string, values?: Value[], chains?: number[][]}} Instance
 * @typedef {{kind: "cause" | "fact" | "change", key: string, title: string, text?: string, place?: number, action?: string,
 *   symbol?: string, note?: string, objects?: string, destroys?: boolean, instances?: Instance[]}} GraphNode
 * @typedef {{title: string, leads: boolean, items: Note[]}} Aside
 * @typedef {{causes: Cause[], alerts: Entry[], nodes: GraphNode[], asides: Aside[], places: Place[], steps: Note[]}} Page
 * @typedef {Node | string | false | undefined} Child
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Page} */
const page = JSON.parse(byId("page").textContent ?? "");

/** The cause that each cause's node stands for. */
const causeAt = new Map(page.causes.map((cause) => [cause.node, cause]));

/** What each key names: a node by its index, or an alert. */
const itemAt = new Map(/** @type {[string, number | Entry][]} */ ([
  ...page.nodes.map((node, id) => [node.key, id]), ...page.alerts.map((alert) => [alert.key, alert]),
]));

/**
 * Makes an element. Strings become text nodes, so nothing is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Child | Child[])[]} children
 */
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  return fill(element, ...children);
}

/**
 * Replaces an element's content.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
  return parent;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {(Child | Child[])[]} children
 */
function button(className, onClick, ...children) {
  const element = el("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/**
 * A button that selects what a key names.
 * @param {string} className
 * @param {string} key
 * @param {(Child | Child[])[]} children
 */
function selector(className, key, ...children) {
  const element = button(className, () => choose(key, element), ...children);
  element.dataset.key = key;
  return element;
}

/**
 * Lets a long address wrap between its parts.
 * @param {string} text
 * @returns {Child[]}
 */
function breakable(text) {
  const longestWhole = 24;
  return text.split(/(?<=[./])|(?=\[)/)
    .flatMap((part) => (part.length > longestWhole ? part.split(/(?<=_)/) : [part]))
    .flatMap((part) => [part, document.createElement("wbr")]);
}

/**
 * Shows the first items of a list, and a button for the next ones.
 * @template Item
 * @param {Item[]} items
 * @param {number} size
 * @param {(item: Item, index: number) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
function paged(items, size, draw, start = 0) {
  const shown = items.slice(start, start + size).map((item, i) => draw(item, start + i));
  const left = items.length - start - size;
  if (left <= 0) return shown;
  const more = button("more", () => {
    const next = paged(items, size * 4, draw, start + size);
    more.replaceWith(...next);
    (next[0].querySelector("summary") ?? next[0]).focus();
  }, `${left.toLocaleString("en")} more`);
  return [...shown, more];
}
