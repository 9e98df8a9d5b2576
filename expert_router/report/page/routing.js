// Who was consulted at a stage, why, and every expert's score.

const PART_COLOURS = 9;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const signed = (value) =>
  value
    .toFixed(2)
    .replace(/^-(0\.00)$/, "$1")
    .replace("-", "−");
const partsOf = ({ score, parts }) => (Object.keys(parts).length ? parts : { score });

/** The parts that follow a differential are always zero where an outcome is predicted. */
function partNames(scores) {
  const parts = scores.flatMap((entry) => Object.entries(partsOf(entry)));
  return [...new Set(parts.filter(([, value]) => value !== 0 || !isPrediction).map(([name]) => name))];
}

function partSwatch(names, name, value, attributes = {}) {
  return el(value < 0 ? "i.taken" : `i.part-${names.indexOf(name) % PART_COLOURS}`, attributes);
}

/** What a part took away lies left of the zero line, and what it added lies right of it. */
function scoreBar(entry, names, { most, least }) {
  const span = most - least || 1;
  const parts = Object.entries(partsOf(entry)).filter(([, value]) => value !== 0);
  const taken = sum(parts.map(([, value]) => Math.min(value, 0)));
  const pieces = parts
    .toSorted(([, a], [, b]) => Math.sign(a) - Math.sign(b))
    .map(([name, value]) =>
      partSwatch(names, name, value, { "--size": Math.abs(value) / span, title: `${name} ${signed(value)}` }),
    );
  return el("span.stack", { "--start": (taken - least) / span, "--zero": -least / span }, pieces);
}

function scoreChart({ scores, experts }, names) {
  const totals = (limit) =>
    scores.map((entry) => sum(Object.values(partsOf(entry)).map((value) => limit(value, 0))));
  const range = { most: Math.max(...totals(Math.max)), least: Math.min(...totals(Math.min)) };
  const row = (entry) => {
    const isChosen = experts.includes(entry.expert);
    return el(
      isChosen ? "li.chosen" : "li",
      el(
        "span",
        expertName(entry.expert),
        isChosen && el("span", { role: "img", "aria-label": "chosen" }, " ✓"),
      ),
      scoreBar(entry, names, range),
      el("span.number", signed(entry.score)),
    );
  };
  return el("ol.scores", { "aria-label": "Routing scores" }, scores.map(row));
}

function routingScores(routing) {
  const { scores } = routing;
  const names = partNames(scores);
  const key = (name) =>
    el(
      "span",
      { title: meaningOf("parts", name) },
      partSwatch(names, name, Math.min(...scores.map((s) => partsOf(s)[name] ?? 0))),
      name,
    );
  const rows = scores.map((entry) => [
    expertName(entry.expert),
    ...names.map((name) => signed(partsOf(entry)[name] ?? 0)),
  ]);
  return [
    scoreChart(routing, names),
    el("p.legend", names.map(key)),
    folded(
      "Each part as a number",
      dataTable("numbers", "Parts of the routing scores", ["expert", ...names], rows),
    ),
  ];
}

/** Experts who were chosen for the same reason share a line. */
function chosenExperts({ experts, standing, reasons }) {
  const byReason = new Map();
  for (const id of [...experts, ...standing]) {
    const reason = Object.hasOwn(reasons, id) ? reasons[id] : "no reason given";
    const name = expertName(id) + (standing.includes(id) ? " (not called)" : "");
    byReason.set(reason, [...(byReason.get(reason) ?? []), name]);
  }
  return [...byReason].map(([reason, names]) => el("p.reason", el("b", names.join(", ")), " ", reason));
}

/** The routings that `draw` has something for, each under its round or turn unless that is the last one's. */
function underSteps({ routing, steps }, draw) {
  let last = "";
  return routing.map((entry, place) => {
    const content = draw(entry);
    if (!content) return null;
    const isAskedAnew = entry.experts.length + entry.standing.length > 0;
    const title = steps[place] && steps[place] + (entry.discuss ? ", having read the discussion" : "");
    const heading = isAskedAnew && title !== last && title && el("h4", (last = title));
    return [heading, content];
  });
}

function consultedBlock(stage) {
  const consulted = (routing) => {
    const chosen = chosenExperts(routing);
    const note = routing.note || (!chosen.length && "Nobody was called.");
    return [chosen, note && el("p.note", note)];
  };
  return el("div.block", el("h3", "Consulted, and why"), underSteps(stage, consulted));
}

function scoresBlock(stage) {
  const names = stage.routing.flatMap(({ scores }) => partNames(scores));
  const meanings = labelled(
    "remarks.meanings",
    [...new Set(names)].map((name) => [name, meaningOf("parts", name)]),
  );
  return (
    names.length > 0 &&
    el(
      "div.block",
      el("h3", "Routing scores"),
      underSteps(stage, (routing) => routing.scores.length > 0 && routingScores(routing)),
      meanings && folded("What the parts mean", meanings),
    )
  );
}
