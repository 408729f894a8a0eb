// The page is a function of what the server last said. A string only ever becomes a text node or
// an attribute's value, so nothing that a player wrote can turn into markup.

const SVG_TAGS = ["svg", "polyline", "polygon"];
const EVENTS = ["onclick", "oninput", "onchange", "onsubmit"];

/** Makes an element. `tag` may carry classes, as in `td.number`, and `props` may be left out. */
export function h(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = SVG_TAGS.includes(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  const props = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(props)) {
    if (EVENTS.includes(key)) element[key] = value;
    else if (value !== false) element.setAttribute(key, value);
  }
  // What is left out keeps its place, so that its neighbours are not rebuilt.
  for (const child of children.flat(Infinity)) element.append(child === 0 || child ? child : "");
  return element;
}

/** Makes `shown` look like `wanted`, and keeps focus, selection and what has been typed. */
export function patch(shown, wanted) {
  const id = (node) => node.getAttribute?.("id");
  if (shown.nodeName !== wanted.nodeName || id(shown) !== id(wanted)) {
    return shown.replaceWith(wanted);
  }
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  for (const event of EVENTS) shown[event] = wanted[event];
  const [before, after] = [[...shown.childNodes], [...wanted.childNodes]];
  after.forEach((child, at) => (before[at] ? patch(before[at], child) : shown.append(child)));
  before.slice(after.length).forEach((child) => child.remove());
}

export const button = (label, onclick, kind = "plain") =>
  h(`button.${kind}`, { type: "button", onclick }, label);

export const empty = (text) => h("p.empty", text);

export const card = (title, tools, ...body) =>
  h("section.card", h("header", h("h2", title), h("div.tools", tools)), body);

/** `columns` maps each heading to a function that gives a row's cell. `#` aligns numbers. */
export function table(rows, columns, whenEmpty) {
  if (!rows.length) return empty(whenEmpty);
  const entries = Object.entries(columns);
  const kind = (heading) => (heading === "" ? ".actions" : heading[0] === "#" ? ".number" : "");
  const head = entries.map(([heading]) => h(`th${kind(heading)}`, heading.replace("#", "")));
  const line = (row, at) =>
    entries.map(([heading, cell]) => h(`td${kind(heading)}`, cell(row, at)));
  const body = rows.map((row, at) => h("tr", line(row, at)));
  return h("div.scroll", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

let toastTimer;

export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 6000);
}

/** Asks before doing `work(fields)`. If that fails, the dialog stays open and says why. */
export function confirm({ title, body, verb, kind = "danger", work }) {
  const problem = h("p.problem", { role: "alert" });
  const go = h(`button.${kind}`, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    go.disabled = true;
    try {
      toast(await work(Object.fromEntries(new FormData(event.target))));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    go.disabled = false;
  };
  const buttons = h(
    "div.tools",
    button("Cancel", () => dialog.close()),
    go,
  );
  const dialog = h("dialog", h("form", { onsubmit }, h("h2", title), body, problem, buttons));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
