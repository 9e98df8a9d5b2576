// The conclusion against the reference. Each kind of fact has its own sign and line, besides its colour.

const FACT_KINDS = {
  matched: "matched",
  partial: "matched in part",
  contradicted: "contradicted",
  missed: "missed",
  extra: "not in the reference",
};

const factLabel = (kind) => el(`span.fact.${kind}`, FACT_KINDS[kind]);

function markedText(pieces) {
  const piece = ([text, kind, reason]) =>
    kind ? el(`mark.fact.${kind}`, { title: `${FACT_KINDS[kind]}: ${reason}` }, text) : text;
  return el("p.prose.marked", pieces.map(piece));
}

function referenceBlock({ reference, score }) {
  const accepted = [reference ?? []].flat();
  const others = score ? accepted.filter((text) => text !== score.reference) : [];
  return el(
    "div.block",
    el("h3", "Reference"),
    score ? markedText(score.marked_reference) : el("p.prose", accepted.join(" or ") || "None was given."),
    others.length > 0 && el("p.note", `Also accepted: ${others.join("; ")}`),
  );
}

function factCell(fact) {
  return (
    fact && [fact.text, el("small.sum", `${fact.role}, weight ${trimmed(fact.weight)}, credit ${trimmed(fact.credit)}`)]
  );
}

function factsDetails(title, side, { facts, sums }) {
  const cells = (row) => [factLabel(row.kind), factCell(row.prediction), factCell(row.reference), row.reason];
  return (
    facts.length > 0 &&
    folded(
      title,
      stackedTable("facts", `Facts of the ${side}`, ["fact", side, "reference", "why"], facts.map(cells)),
      el("p.note", "A fact earns its weight times its credit. Its role sets its weight."),
      labelled("remarks.working", Object.entries(sums)),
    )
  );
}

function scoreBlock(score, row) {
  const { f1, precision, recall, note, why, scope, of_diagnosis } = score;
  const figures = Object.entries({ F1: f1, precision, recall }).map(([name, value]) => [
    name,
    orDash(value, decimal),
  ]);
  return [
    el(
      "div.block.why",
      el("h3", "Verdict"),
      el("p", verdictBadge(row.verdict), " ", why),
      el("p.note", scope),
      of_diagnosis && factsDetails("The facts of the diagnosis alone", "diagnosis", of_diagnosis),
    ),
    el(
      "div.block",
      el("h3", "ClinFEScore of the conclusion"),
      labelled("inline", figures),
      note && note !== why && el("p.notice", note),
      factsDetails("Each fact, and why", "conclusion", score),
    ),
  ];
}

function chairBlock({ conclusion_calls: calls, lines, usage, status, ledger_note }) {
  if (calls) return el("div.chair", callsBlock(calls, lines));
  const hadNoChair = usage.calls > 0 && status === "ok" && !ledger_note;
  const fused = isPrediction ? "risk" : "differential";
  return hadNoChair && el("p.note", `No call was made for the conclusion: it is the fused ${fused} in words.`);
}

function caseFailureNotice(result) {
  return result.failure?.stage === null ? failureNotice(result) : el("p.notice.warning", result.status);
}

function conclusionBody(result, row) {
  if (result.status !== "ok") return [caseFailureNotice(result), chairBlock(result), referenceBlock(result)];
  const { score } = result;
  const text = score ? markedText(score.marked_conclusion) : el("p.prose", result.conclusion);
  return [
    el("div.columns", el("div.block", el("h3", "The panel"), text), referenceBlock(result)),
    score?.facts.length > 0 && el("p.legend", Object.keys(FACT_KINDS).map(factLabel)),
    chairBlock(result),
    score && scoreBlock(score, row),
    differentialBlock(
      "Final differential",
      result.differential,
      result.stages.at(-1)?.differential ?? [],
      row.rank,
    ),
  ];
}
