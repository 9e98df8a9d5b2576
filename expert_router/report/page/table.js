// The table of cases. Only one page of rows is ever in the document.

const PAGE_SIZE = 50;
const TROUBLE_FILTERS = [
  ["expert failed", (row) => row.failed_experts.length > 0],
  ["flagged", (row) => row.flags.length > 0],
];
const orDash = (value, format) => (value === null ? "–" : format(value));
const numberColumn = (title, key, format) => ({ title, kind: "value", key, cell: (row) => orDash(key(row), format) });

function caseCell(row, table) {
  const lost = row.failed_experts.map(expertName).join(", ");
  return [
    el("a", { href: table.linkTo(row) }, row.id),
    flagTags(row.flags),
    lost && el("small.lost", `no opinion from ${lost}`),
    matchNote(row, table.words),
  ];
}

const NAME_COLUMN = { title: "case", kind: "name", key: (row) => row.id, cell: caseCell };
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Missing values come last in either direction. */
function sortedBy(rows, key, direction) {
  return rows.toSorted((one, other) => {
    const [a, b] = [key(one), key(other)];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "string" ? naturalOrder(a, b) : a - b);
  });
}

class CaseTable {
  #view = FIRST_VIEW;
  #isTyping = false;
  #layout;
  #columns;
  #headers;
  #choices;
  #body = el("tbody");
  #flags = el("div");
  #status = el("span", { role: "status" });
  #earlier = el("button", { onclick: () => this.#turn(-1) }, "Previous page");
  #later = el("button", { onclick: () => this.#turn(1) }, "Next page");
  #search = el("input", {
    type: "search",
    "aria-label": "Search the cases",
    oninput: () => this.#change({ search: this.#search.value }),
  });
  #alarm = el("input", {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
    onchange: () => this.#change({ alarm: this.#alarm.value }),
  });

  /** The layout has the task's columns and filters. Its `rareFilters` show only if some case passes them. */
  constructor(rows, layout) {
    this.rows = rows;
    this.#layout = layout;
    this.#columns = layout.columns;
    this.#headers = this.#columns.map((column) => this.#header(column));
    this.#choices = this.#filters();
    this.#search.placeholder = layout.placeholder;
    const alarm = layout.hasAlarm && el("label.alarm", "Alarm at", this.#alarm, "%");
    this.element = section(
      "Cases",
      layout.note,
      el("div.controls", this.#search, alarm, this.#choices),
      el("table.cases", { "aria-label": "Cases" }, el("thead", el("tr", this.#headers)), this.#body),
      el("div.pager", this.#status, this.#earlier, this.#later),
      this.#flags,
    );
  }

  /** Show a view from the address. What that holds and the run does not is left out. */
  show({ search, filter, sort, order, page, alarm }) {
    const column = this.#columns.find(({ title }) => title === sort);
    const passes = this.#layout.filters.get(filter) ?? this.#layout.filters.get((filter = "all"));
    alarm = Number.parseFloat(alarm);
    this.alarm = alarm = this.#layout.hasAlarm && alarm >= 0 && alarm <= 100 ? alarm : FIRST_VIEW.alarm;
    this.words = searchWords(search);
    const kept = this.rows.filter((row) => passes(row, this) && (!this.words.length || matchedFields(row, this.words)));
    order = order === "descending" ? order : "ascending";
    this.shown = column ? sortedBy(kept, (row) => column.key(row, this), order === "descending" ? -1 : 1) : kept;
    page = Math.min(page, Math.ceil(kept.length / PAGE_SIZE) || 1);
    this.#view = { case: null, search, filter, sort: column ? sort : "", order, page, alarm };
    this.#isTyping = false;
    this.#draw();
  }

  linkTo = (row) => addressOf({ ...this.#viewWith(row), case: row.id });
  linkBack = (row) => addressOf(this.#viewWith(row));

  focusSearch = () => {
    this.element.scrollIntoView();
    this.#search.focus({ preventScroll: true });
  };

  /** Put the focus on a case's row, as on coming back from that case. */
  focusRow(row) {
    const place = this.shown.indexOf(row) - (this.#view.page - 1) * PAGE_SIZE;
    const link = this.#body.rows[place]?.querySelector("a");
    if (!link) return this.focusSearch();
    link.focus();
    link.scrollIntoView({ block: "center" });
  }

  #viewWith(row) {
    const place = this.shown.indexOf(row);
    return { ...this.#view, page: place < 0 ? this.#view.page : Math.floor(place / PAGE_SIZE) + 1 };
  }

  #filters() {
    const choices = [...this.#layout.filters].map(([name, passes]) => {
      const onchange = () => this.#change({ filter: name });
      const input = el("input", { type: "radio", name: "filter", value: name, onchange });
      const isShown = !this.#layout.rareFilters.includes(name) || this.rows.some(passes);
      return isShown && el("label", input, `${name} `, el("small"));
    });
    return el("div.filters", { role: "radiogroup", "aria-label": "Show" }, choices);
  }

  #header({ title, kind }) {
    const onclick = () => {
      const turnsRound = this.#view.sort === title && this.#view.order === "ascending";
      this.#change({ sort: title, order: turnsRound ? "descending" : "ascending" });
    };
    return el(`th.${kind}`, { scope: "col" }, el("button", { onclick }, title));
  }

  #turn(pages) {
    this.#change({ page: this.#view.page + pages });
    this.focusRow(this.shown[(this.#view.page - 1) * PAGE_SIZE]);
  }

  /** Each change is a step for Back, but a search is one step however many letters it has. */
  #change(changes) {
    const isSearch = "search" in changes;
    const record = isSearch && this.#isTyping ? "replaceState" : "pushState";
    this.show({ ...this.#view, page: 1, ...changes });
    this.#isTyping = isSearch;
    history[record](null, "", addressOf(this.#view));
  }

  #draw() {
    const { search, filter, sort, order, page } = this.#view;
    const total = this.shown.length;
    const [start, end] = [(page - 1) * PAGE_SIZE, Math.min(page * PAGE_SIZE, total)];
    const rows = this.shown.slice(start, end);
    const cells = (row) =>
      this.#columns.map(({ title, kind, cell }) => el(`td.${kind}`, { "data-title": title }, cell(row, this)));
    this.#body.replaceChildren(...rows.map((row) => el("tr", cells(row))));
    this.#flags.replaceChildren(flagMeanings(rows.flatMap((row) => row.flags)) || "");
    this.#headers.forEach((header, place) => {
      header.ariaSort = this.#columns[place].title === sort ? order : null;
    });
    if (this.#search.value !== search) this.#search.value = search;
    this.#alarm.value = this.alarm;
    for (const input of this.#choices.querySelectorAll("input")) {
      const passes = this.#layout.filters.get(input.value);
      input.checked = input.value === filter;
      input.nextElementSibling.textContent = count(this.rows.filter((row) => passes(row, this)).length);
    }
    this.#status.textContent = total
      ? `${count(start + 1)} to ${count(end)} of ${plural(total, "case")}`
      : "No case matches.";
    this.#earlier.disabled = page === 1;
    this.#later.disabled = end === total;
    this.#earlier.hidden = this.#later.hidden = total <= PAGE_SIZE;
  }
}
