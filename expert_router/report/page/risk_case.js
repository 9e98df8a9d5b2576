// What a case's page has where the task is to predict an outcome.

const LABEL_ROOM = 44;
const MOST_TICKS = 12;

/** A large chance is never shown as certain. */
const riskText = (risk) => (risk > 0.99 && risk < 1 ? ">99%" : percent(risk));
const riskCell = (risk) => (risk == null ? heatCell(0, el("small", "–")) : heatCell(risk, riskText(risk)));

function outcomeBadge(happened) {
  if (happened === null) return el("span.badge", "not known");
  const sign = el("span", { "aria-hidden": true }, happened ? "● " : "○ ");
  return el(happened ? "span.badge.event" : "span.badge", sign, happened ? "happened" : "did not happen");
}

function sourceNote(source) {
  return source && el("small", { title: meaningOf("sources", source) }, ` ${source}`);
}

const riskBar = (risk, source) => candidateLine(["Risk", sourceNote(source)], risk, riskText);

function riskSummary(row, result) {
  return [
    ["status", row.failure && el("span.clamp", row.failure)],
    ["risk", row.risk !== null && [riskText(row.risk), sourceNote(result.risk_source)]],
    ["before calibration", result.uncalibrated_risk != null && riskText(result.uncalibrated_risk)],
    ["outcome", outcomeBadge(row.happened)],
    ...Object.entries(row.baselines).map(([name, risk]) => [`risk by ${name}`, riskText(risk)]),
  ];
}

/** A first word that all stages share becomes the title. They go by number where the rest would not fit. */
function stagesAxis(names, place) {
  const [word] = names[0].split(" ");
  const isShared = word.length < LABEL_ROOM && names.every((name) => name.startsWith(`${word} `));
  const labels = names.map((name) => (isShared ? name.slice(word.length + 1) : name));
  const fits = labels.every((label) => label.length * (names.length + 1) <= LABEL_ROOM);
  const every = Math.ceil(names.length / MOST_TICKS);
  const ticks = labels.map((label, at) => [place(at), fits ? label : String(at + 1)]);
  return { title: isShared && fits ? word : "stage", ticks: ticks.filter((_, at) => at % every === 0) };
}

function courseChart({ stages, fused, experts }, { risk, happened }) {
  const lines = [["fused", fused], ...experts.map(([id, risks]) => [expertName(id), risks])];
  const highest = Math.max(risk ?? 0, ...lines.map(([, risks]) => Math.max(...risks)));
  const top = [0.2, 0.4, 0.6, 0.8].find((limit) => highest < limit * 0.95) ?? 1;
  const place = (at) => (at + 0.5) / (stages.length + 1);
  const series = lines.map(([name, risks]) => ({
    name,
    points: risks.flatMap((given, at) =>
      given === null ? [] : { x: place(at), y: given / top, title: `${name}, ${stages[at]}: ${riskText(given)}` },
    ),
  }));
  const [across, end] = [stagesAxis(stages, place), place(stages.length)];
  if (risk !== null) across.ticks.push([end, stages.length < 7 ? "final" : "="]);
  const conclusion =
    risk !== null &&
    svg(
      "g",
      { class: "final", transform: `translate(${chartX(end)} ${chartY(risk / top)})` },
      svg("title", {}, `conclusion: ${riskText(risk)}`),
      svg("circle", { r: 7 }),
      svg("circle", { r: 3 }),
      svg("text", { y: risk / top > 0.85 ? 21 : -12, "text-anchor": "middle" }, riskText(risk)),
    );
  const ending = happened !== null && ` The outcome ${happened ? "happened" : "did not happen"}.`;
  const label = `Risk over time. Its numbers follow as a table.${ending || ""}`;
  return lineChart({ label, across, up: shareAxis("risk", top), series, behind: conclusion });
}

function courseSection(course, row) {
  if (!course.experts.length) return null;
  const rows = [
    ...course.experts.map(([id, risks]) => [expertName(id), ...risks.map(riskCell)]),
    [el("b", "fused"), ...course.fused.map(riskCell)],
  ];
  const headings = ["expert", ...course.stages.map((name, at) => [el("b", `${at + 1}`), el("span.sum", name)])];
  const ending = labelled("inline.ending", [
    ["conclusion", row.risk !== null && riskText(row.risk)],
    ["outcome", outcomeBadge(row.happened)],
  ]);
  return section(
    "Risk over time",
    [
      "An expert has a point at each stage where it was woken, for the last risk that it gave there.",
      row.risk !== null && " The ring is the conclusion.",
    ],
    el("div.course", courseChart(course, row), el("div", dataTable("heatmap", "Risk over time", headings, rows), ending)),
  );
}

function fusedRiskBlock({ risk }, before) {
  if (risk == null) return null;
  const wasOther = before?.risk != null && riskText(before.risk) !== riskText(risk);
  const change = wasOther && el("small.change", `${risk > before.risk ? "up" : "down"} from ${riskText(before.risk)}`);
  return el("div.block.fused", el("h3", "Fused risk"), candidateLine(["The panel", change], risk, riskText));
}

function predictionBody(result, row) {
  const outcome = el(
    "div.block",
    el("h3", "Outcome"),
    result.outcome?.question && el("p.prose", result.outcome.question),
    el("p", outcomeBadge(row.happened)),
  );
  if (row.risk === null) return [caseFailureNotice(result), chairBlock(result), outcome];
  const panel = el(
    "div.block",
    el("h3", "The panel"),
    riskBar(row.risk, result.risk_source),
    el("p.prose.grounds", result.conclusion),
  );
  return [el("div.columns", panel, outcome), chairBlock(result)];
}
