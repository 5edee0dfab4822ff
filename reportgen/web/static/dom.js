// Builds elements. Text only ever becomes a text node, so nothing that a user typed can be markup.

/** An element such as h("p.note", {title: "…"}, "text", child). */
export function h(tag, ...parts) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  const isSettings = parts[0]?.constructor === Object;
  const settings = isSettings ? parts.shift() : {};
  fill(element, parts);
  for (const [key, value] of Object.entries(settings)) {
    if (key.includes("-") || key === "list") {
      if (value !== undefined) element.setAttribute(key, value);
    } else element[key] = value;
  }
  return element;
}

/** Replaces an element's children. Lists are flattened, and absent parts are left out. */
export function fill(element, ...parts) {
  element.replaceChildren(...parts.flat(Infinity).filter((part) => part || part === 0));
}

export function button(text, onclick, sort = "plain", settings = {}) {
  return h(`button.${sort}`, { type: "button", onclick, "data-key": text, ...settings }, text);
}

/** A list of [value, text] to choose from. */
export function select(options, value, onpick, settings = {}) {
  const items = options.map(([, text], index) => h("option", { value: index }, text));
  const onchange = (event) => onpick(options[event.target.selectedIndex][0]);
  const selectedIndex = Math.max(options.findIndex(([own]) => own === value), 0);
  return h("select", { selectedIndex, onchange, ...settings }, items);
}

/** A row of one cell spans the whole table. */
export function table(header, rows) {
  const head = h("tr", header.map((cell) => h("th", { scope: "col" }, cell)));
  const body = rows.map((row) => h("tr", row.map((cell) => h("td", { colSpan: row.length === 1 ? header.length : 1 }, cell))));
  return h("div.scroll", { tabIndex: 0 }, h("table", h("thead", head), h("tbody", body)));
}

const unfolded = new Set();

/** A folded part, which stays open when the screen is drawn again. It is built only when open. */
export function fold(key, title, build) {
  const details = h("details", { open: unfolded.has(key) }, h("summary", { "data-key": key }, title));
  const body = h("div.folded", details.open && build());
  details.append(body);
  details.ontoggle = () => {
    if (details.open && !unfolded.has(key)) fill(body, build());
    unfolded[details.open ? "add" : "delete"](key);
  };
  return details;
}

/** A place to drop files onto, or to pick them by keyboard. */
export function dropZone(text, onfiles, settings = {}) {
  const input = h("input", { type: "file", onchange: () => onfiles([...input.files]), ...settings });
  const zone = h("label.drop", input, text);
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = (event) => {
    event.preventDefault();
    onfiles([...event.dataTransfer.files]);
  };
  return zone;
}
