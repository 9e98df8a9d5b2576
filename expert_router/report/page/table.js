// The table of cases. Only one page of rows is ever in the document.

const PAGE_SIZE = 50;
const VERDICT_ORDER = ["failed", "wrong", "partly", "correct", "not scored", "no reference"];
const FILTERS = new Map([
  ["all", () => true],
  ...["correct", "partly", "wrong", "failed", "not scored"].map((name) => [
    name,
    (row) => row.verdict === name,
  ]),
  ["flagged", (row) => row.flags.length > 0],
]);
const orDash = (value, format) => (value === null ? "–" : format(value));
const caseLink = (row) => `#case=${encodeURIComponent(row.id)}`;
const COLUMNS = [
  {
    title: "case",
    key: (row) => row.id,
    cell: (row) => [el("a", { href: caseLink(row) }, row.id), tags(row.flags)],
  },
  {
    title: "verdict",
    key: (row) => VERDICT_ORDER.indexOf(row.verdict),
    cell: (row) => verdictBadge(row.verdict),
  },
  { title: "diagnosis", key: (row) => row.answer, cell: (row) => el("span.clamp", row.answer) },
  {
    title: "reference",
    key: (row) => row.reference || null,
    cell: (row) => el("span.clamp", row.reference || "–"),
  },
  { title: "rank", key: (row) => row.rank, cell: (row) => orDash(row.rank, String) },
  { title: "F1", key: (row) => row.f1, cell: (row) => orDash(row.f1, decimal) },
  { title: "stated", key: (row) => row.confidence, cell: (row) => orDash(row.confidence, percent) },
];

const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function matches(row, words) {
  row.text ??= searchable([row.id, row.answer, row.reference, ...row.flags, ...row.experts].join(" "));
  return words.every((word) => row.text.includes(word));
}

/** Missing values come last in either direction. */
function sortedBy(rows, key, direction) {
  return rows.toSorted((one, other) => {
    const [a, b] = [key(one), key(other)];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "string" ? naturalOrder(a, b) : a - b);
  });
}

class CaseTable {
  #view = { query: "", filter: "all", column: null, direction: 1, page: 0 };
  #body = el("tbody");
  #status = el("span", { role: "status" });
  #headers = COLUMNS.map((column) => this.#header(column));
  #earlier = el("button", { onclick: () => this.#turn(-1) }, "Previous page");
  #later = el("button", { onclick: () => this.#turn(1) }, "Next page");
  #search = el("input", {
    type: "search",
    "aria-label": "Search the cases",
    placeholder: "Search ids, diagnoses, flags, experts",
    oninput: () => this.#change({ query: this.#search.value }),
  });

  constructor(rows) {
    this.rows = rows;
    this.element = section(
      "Cases",
      "Rank is the reference's place in the final differential. Stated is the probability given to the diagnosis.",
      el("div.controls", this.#search, this.#filters()),
      el("table.cases", { "aria-label": "Cases" }, el("thead", el("tr", this.#headers)), this.#body),
      el("div.pager", this.#status, this.#earlier, this.#later),
    );
    this.#change({});
  }

  focusSearch = () => {
    this.element.scrollIntoView();
    this.#search.focus({ preventScroll: true });
  };

  /** Turn to a case's row and put the focus on it, as on coming back from that case. */
  focusRow(row) {
    const place = this.shown.indexOf(row);
    if (place < 0) return this.focusSearch();
    this.#change({ page: Math.floor(place / PAGE_SIZE) });
    const link = this.#body.rows[place % PAGE_SIZE].querySelector("a");
    link.focus();
    link.scrollIntoView({ block: "center" });
  }

  #filters() {
    const choices = [...FILTERS].map(([name, passes]) => {
      const total = this.rows.filter(passes).length;
      const onchange = () => this.#change({ filter: name });
      const input = el("input", { type: "radio", name: "filter", checked: name === "all", onchange });
      return (
        (total > 0 || name !== "not scored") && el("label", input, `${name} `, el("small", count(total)))
      );
    });
    return el("div.filters", { role: "radiogroup", "aria-label": "Show" }, choices);
  }

  #header(column) {
    const onclick = () =>
      this.#change({ column, direction: this.#view.column === column ? -this.#view.direction : 1 });
    return el("th", { scope: "col" }, el("button", { onclick }, column.title));
  }

  #turn(pages) {
    const page = this.#view.page + pages;
    if (page < 0 || page * PAGE_SIZE >= this.shown.length) return;
    this.focusRow(this.shown[page * PAGE_SIZE]);
  }

  #change(changes) {
    const { query, filter, column, direction } = Object.assign(this.#view, { page: 0 }, changes);
    const words = searchable(query).split(/\s+/).filter(Boolean);
    const kept = this.rows.filter(
      (row) => FILTERS.get(filter)(row) && (!words.length || matches(row, words)),
    );
    this.shown = column ? sortedBy(kept, column.key, direction) : kept;
    this.#draw();
  }

  #draw() {
    const { column, direction, page } = this.#view;
    const total = this.shown.length;
    const [start, end] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, total)];
    const cells = (row) => COLUMNS.map(({ title, cell }) => el("td", { "data-title": title }, cell(row)));
    this.#body.replaceChildren(...this.shown.slice(start, end).map((row) => el("tr", cells(row))));
    this.#headers.forEach((header, place) => {
      header.ariaSort = COLUMNS[place] !== column ? null : direction > 0 ? "ascending" : "descending";
    });
    this.#status.textContent = total
      ? `${count(start + 1)} to ${count(end)} of ${plural(total, "case")}`
      : "No case matches.";
    this.#earlier.disabled = page === 0;
    this.#later.disabled = end === total;
    this.#earlier.hidden = this.#later.hidden = total <= PAGE_SIZE;
  }
}
