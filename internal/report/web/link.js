// The page's state, and its place in the URL, where it survives a reload and can be sent on.

const state = {
  search: "",
  /** @type {Set<string>} the labels of the causes that are filtered out */ hidden: new Set(),
  /** The key of what the panel shows. */ selected: "",
  /** "light", "dark", or "" to follow the system. */ theme: "",
};

function readLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  state.search = fields.get("search") ?? "";
  state.hidden = new Set(fields.getAll("hide"));
  state.selected = fields.get("show") ?? "";
  state.theme = ["light", "dark"].find((theme) => theme === fields.get("theme")) ?? "";
}

function writeLink() {
  const fields = [["show", state.selected], ["search", state.search], ...[...state.hidden].map((label) => ["hide", label]), ["theme", state.theme]];
  history.replaceState(null, "", `#${new URLSearchParams(fields.filter(([, value]) => value))}`);
}
