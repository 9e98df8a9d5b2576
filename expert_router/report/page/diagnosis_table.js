// The columns and filters of the table of cases, where the task is a diagnosis.

const VERDICT_ORDER = ["failed", "wrong", "partly", "correct", "not scored", "no reference"];

/** A run of decisions leads with its own measures, which take the place of the conclusion's. */
function caseColumns(leading) {
  const own = leading.map((name) => numberColumn(name, (row) => row.scores[name] ?? null, decimal));
  const ofConclusion = [
    numberColumn("rank", (row) => row.rank, String),
    numberColumn("F1", (row) => row.f1, decimal),
    numberColumn("stated", (row) => row.confidence, percent),
  ];
  return [
    NAME_COLUMN,
    ...own.map((column) => ({ ...column, title: measureTitle(column.title) })),
    {
      title: "verdict",
      kind: "verdict",
      key: (row) => VERDICT_ORDER.indexOf(row.verdict),
      cell: (row) => verdictBadge(row.verdict),
    },
    { title: "diagnosis", kind: "words", key: (row) => row.answer, cell: (row) => el("span.clamp", row.answer) },
    {
      title: "reference",
      kind: "words",
      key: (row) => row.reference || null,
      cell: (row) => el("span.clamp", row.reference || "–"),
    },
    ...(own.length ? [] : ofConclusion),
  ];
}

function diagnosisLayout(leading) {
  const verdicts = ["correct", "partly", "wrong", "failed", "not scored"];
  return {
    columns: caseColumns(leading),
    filters: new Map([
      ["all", () => true],
      ...verdicts.map((name) => [name, (row) => row.verdict === name]),
      ...TROUBLE_FILTERS,
      ["reference corrected", (row) => row.corrections.length > 0],
    ]),
    rareFilters: ["not scored", "reference corrected"],
    placeholder: "Search ids, diagnoses, experts",
    note: leading.length
      ? "Each score is a mean over the case's stages. The verdict is on the final diagnosis alone."
      : "The verdict is on the diagnosis, and F1 on the whole conclusion. Rank is the reference's place in the final differential. Stated is the probability given to the diagnosis.",
  };
}
