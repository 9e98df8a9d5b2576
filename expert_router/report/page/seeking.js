// What a panel asked for at a stage, and how well it sought over the whole case.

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

function seekingSection({ process, key_items: items }) {
  if (!items) return null;
  const rows = process.map(([name, value, meaning]) => [[name, el("small.sum", meaning)], el("b", value)]);
  const total = items.missed.length + items.obtained.length;
  const list = (title, names) => [
    el("h3", `${items.are_named ? "Key items" : "Items"} ${title}: ${names.length} of ${total}`),
    el("p.tags", tags(names)),
  ];
  return section(
    "How the panel sought its evidence",
    !items.are_named && "The case names no key items, so every item counts as one.",
    el(
      "div.columns",
      el("div.block", dataTable("process", "Process measures", ["measure", "value"], rows)),
      el("div", el("div.block.missed-items", list("missed", items.missed)), el("div.block", list("obtained", items.obtained))),
    ),
  );
}
