// What a panel asked for and decided at a stage, and the run's figures on both.

const OUTCOMES = {
  "not yet": "not yet available",
  none: "there is none",
  refused: "refused",
  repeat: "already in hand",
};
const ASKERS = { guard: "the closure guard", lot: "drawn by lot" };

function requestItem({ text, by, outcome, item, evidence, note, price }, evidenceText) {
  const came = evidence
    ? [el("span.cite", { title: evidenceText.get(evidence) }, evidence), " ", item]
    : (OUTCOMES[outcome] ?? outcome);
  const remarks = [by.map((id) => ASKERS[id] ?? expertName(id)).join(", "), price && `price ${price}`, note];
  return el("li", el("b", text), " → ", came, el("p.note", remarks.filter(Boolean).join(" · ")));
}

function turnItem({ leader, contradicted, requests }, place, evidenceText) {
  const leading = leader ? `${leader.name} leads at ${percent(leader.probability)}` : "no diagnosis yet";
  return [
    el("h4", `Turn ${place + 1}: ${leading}`),
    contradicted && el("p.notice.warning", `New evidence went against ${contradicted}.`),
    requests.length
      ? el("ul.requests", requests.map((request) => requestItem(request, evidenceText)))
      : el("p.note", "Nothing more was asked at this stage."),
  ];
}

function requestsBlock(inquiry, evidenceText) {
  if (!inquiry) return null;
  const delivered = inquiry.delivered.map((request) => requestItem(request, evidenceText));
  return el(
    "div.block",
    el("h3", "Requests"),
    delivered.length > 0 && [el("h4", "Asked earlier, and ready now"), el("ul.requests", delivered)],
    inquiry.turns.map((turn, place) => turnItem(turn, place, evidenceText)),
    el("p.note", `${plural(inquiry.requests_left, "request")} left in the case's budget, of which each stage may use its share.`),
  );
}

function decisionList(title, decisions) {
  const item = ({ kind, action, name }) => el("li", el("small", `${kind} `), action ? `${action} ${name}` : name);
  return decisions.length > 0 && el("div.block", el("h3", title), el("ul.requests", decisions.map(item)));
}

function decisionsBlock(decisions, reference) {
  const expected = reference && [
    labelled("remarks", [
      ["Reference diagnosis", reference.diagnosis],
      ["Reference differential", reference.differential.join("; ")],
    ]),
    decisionList("Reference decisions", reference.decisions),
  ];
  const made = decisionList("Decided", decisions);
  return (made || expected) && el("div.block.columns", made, expected && el("div", expected));
}

function measuresSection(measures) {
  const rows = Object.entries(measures).map(([name, estimate]) => [
    name.replaceAll("_", " "),
    withInterval(estimate, decimal),
  ]);
  const title = "Stage scores and process measures";
  const note = "Means over the cases that have each, with 95% intervals. A flag's mean is its share of cases.";
  return rows.length > 0 && section(title, note, dataTable("measures", title, ["measure", "mean"], rows));
}
