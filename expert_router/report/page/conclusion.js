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

function scoreBlock({ f1, precision, recall, note, facts }) {
  const figures = Object.entries({ F1: f1, precision, recall }).map(([name, value]) => [
    name,
    orDash(value, decimal),
  ]);
  const rows = facts.map(([kind, ours, theirs, reason]) => [factLabel(kind), ours, theirs, reason]);
  return el(
    "div.block",
    el("h3", "ClinFEScore of the conclusion"),
    labelled("inline", figures),
    note && el("p.notice", note),
    rows.length > 0 &&
      folded(
        "Each fact, and why",
        dataTable("facts", "Facts", ["fact", "conclusion", "reference", "why"], rows),
      ),
  );
}

function conclusionBody(result, row) {
  if (result.status !== "ok") return [el("p.notice.warning", result.status), referenceBlock(result)];
  const { score } = result;
  const text = score ? markedText(score.marked_conclusion) : el("p.prose", result.conclusion);
  return [
    el("div.columns", el("div.block", el("h3", "The panel"), text), referenceBlock(result)),
    score?.facts.length > 0 && el("p.legend", Object.keys(FACT_KINDS).map(factLabel)),
    score && scoreBlock(score),
    differentialBlock(
      "Final differential",
      result.differential,
      result.stages.at(-1)?.differential ?? [],
      row.rank,
    ),
  ];
}
