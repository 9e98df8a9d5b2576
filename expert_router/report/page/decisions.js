// What a panel decided at a stage, paired with the truth.

const DECISION_OUTCOMES = { matched: "matched", partial: "partly", missed: "missed", extra: "extra" };
const DECISION_TITLES = { plan: "Plan", diagnosis: "Diagnoses", procedure: "Procedures", medication: "Medication" };
const DECISIONS_IN_VIEW = 12;
const SHORT_LIST = 4;

const decisionCell = (decision) => decision && [decision.name, decision.codes && el("small.sum", decision.codes)];

function decisionsTable(title, rows) {
  const cells = (row) => [
    el(`span.fact.${row.kind}`, DECISION_OUTCOMES[row.kind]),
    decisionCell(row.made),
    decisionCell(row.true),
    row.credit > 0 && trimmed(row.credit),
  ];
  return stackedTable("decisions", title, ["outcome", "decided", "true", "credit"], rows.map(cells));
}

function pairedDecisions({ kind, score, rows, has_truth }) {
  const title = DECISION_TITLES[kind];
  const items = rows.map((row) => el("li", decisionCell(row.made)));
  if (!has_truth) return [el("h4", title), el("ul.requests", items)];
  const tally = Object.entries(DECISION_OUTCOMES)
    .map(([outcome, word]) => `${rows.filter((row) => row.kind === outcome).length} ${word}`)
    .join(", ");
  // A long list with only one side has no pairs to look at.
  const hasBothSides = rows.some((row) => row.made) && rows.some((row) => row.true);
  const inView = hasBothSides || rows.length <= SHORT_LIST ? DECISIONS_IN_VIEW : 0;
  const rest = rows.slice(inView);
  return [
    el("h4", `${title}: ${tally}`),
    el("p.working", score),
    inView > 0 && decisionsTable(title, rows.slice(0, inView)),
    rest.length > 0 && folded(inView ? `${rest.length} more` : "The list", decisionsTable(title, rest)),
  ];
}

function decisionsBlock(result, place) {
  const [{ decisions }, reference] = [result.stages[place], result.stage_references[place]];
  const scored = (text, name) => {
    const score = result.stage_scores[`${name}, stage ${place + 1}`];
    return text && [text, score !== undefined && el("small", ` (the panel scored ${decimal(score)})`)];
  };
  const expected =
    reference &&
    labelled("remarks", [
      ["Reference diagnosis", scored(reference.diagnosis, "diagnosis")],
      ["Reference differential", scored(reference.differential.join("; "), "differential")],
    ]);
  return [
    expected && el("div.block", expected),
    decisions.length > 0 && el("div.block", el("h3", "Decisions"), decisions.map(pairedDecisions)),
  ];
}
