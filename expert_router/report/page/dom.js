// Building blocks. The page's scripts are joined into one module, so they share their names.
// Text only ever enters the page as text nodes and attribute values.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The security policy forbids style attributes, but not properties set from here.
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

/** el("p.note", {title: "optional"}, ...children). Falsy children are left out, so pass numbers as text. */
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function section(title, note, ...children) {
  return el("section.panel", el("h2", title), note && el("p.note", note), children);
}

function folded(title, ...children) {
  return el("details", el("summary", title), children);
}

/** Rows are lists of cells, the first of which names the row. A wide table scrolls by itself. */
function dataTable(kind, label, headings, rows) {
  const cell = (content, place) => {
    if (content instanceof HTMLTableCellElement) return content;
    return place ? el("td", content) : el("th", { scope: "row" }, content);
  };
  const head = el(
    "thead",
    el(
      "tr",
      headings.map((heading) => el("th", { scope: "col" }, heading)),
    ),
  );
  const body = el(
    "tbody",
    rows.map((cells) => el("tr", cells.map(cell))),
  );
  return el(
    "div.scroll",
    el(`table.${kind}`, { "aria-label": label, "--columns": headings.length - 1 }, head, body),
  );
}

/** On a narrow screen each row becomes a card, whose cells carry their headings. */
function stackedTable(kind, label, headings, rows) {
  const titled = (content, place) => (place ? el("td", { "data-title": headings[place] }, content) : content);
  return dataTable(`stacked.${kind}`, label, headings, rows.map((cells) => cells.map(titled)));
}

function heatCell(share, ...children) {
  return el("td.heat", { "--share": share }, children);
}

/** A list of [label, content]. Those without content are left out. */
function labelled(kind, entries) {
  const given = entries.filter(([, content]) => content && content.length !== 0);
  const pairs = given.map(([label, content]) => el("div", el("dt", label), el("dd", content)));
  return given.length > 0 && el(`dl.${kind}`, pairs);
}

const VERDICT_SIGNS = { correct: "✓", partly: "≈", wrong: "✕", failed: "!" };

function verdictBadge(verdict) {
  const sign = VERDICT_SIGNS[verdict];
  return el(
    `span.badge.${sign ? verdict : "ungraded"}`,
    sign && el("span", { "aria-hidden": true }, `${sign} `),
    verdict,
  );
}

const tags = (names) => names.map((name) => el("span.tag", name));
const count = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 0 });
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const share = (value) => `${(100 * value).toFixed(1)}%`;
const decimal = (value) => value.toFixed(3);
const trimmed = (value) => String(Number(value.toFixed(4)));
const dollars = (cost) => (cost === null ? "unknown" : `$${cost.toFixed(4)}`);
const expertName = (id) => id.replaceAll("_", " ");

/** A small chance is never shown as none. */
function percent(value) {
  if (value > 0 && value < 0.001) return "<0.1%";
  return `${(100 * value).toFixed(value > 0 && value < 0.1 ? 1 : 0)}%`;
}
