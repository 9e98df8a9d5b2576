// The run as a whole, where the task is to predict an outcome.

const RISK_FIGURES = [
  ["auroc", "AUROC", "How often a case with the outcome has a higher risk than one without. Chance is 0.5."],
  ["auprc", "AUPRC", "Average precision. Chance is about the share with the outcome."],
  ["brier", "Brier", "The mean squared gap between risk and outcome. Lower is better."],
  ["ece", "ECE", "The gap between risk and the observed share, over ten bins. Lower is better."],
];
const PANEL = "the panel";
const SIGNIFICANT = 0.05;
const FEW_CASES = 10;

const signedDecimal = (value) => (Number(decimal(value)) < 0 ? "−" : "+") + decimal(Math.abs(value));
const pValue = (p) => (p < 0.001 ? "p < 0.001" : `p = ${decimal(p)}`);
const figuresOf = (figures) => RISK_FIGURES.filter(([key]) => figures[key]);

function predictionNotices({ settings, risks, summary: { outcome } }) {
  const { cases, panel } = outcome ?? {};
  return [
    !settings.model &&
      !settings.own_parts.length &&
      el(
        "p.notice",
        el("b", "Fitted experts answered, not a language model."),
        " They are small supervised models, one for each organ system.",
      ),
    outcome && !cases && el("p.notice", "No case has a known outcome, so the risks cannot be measured."),
    cases > 0 && !panel && el("p.notice.warning", "No case with a known outcome got a risk, so there is nothing to measure."),
    risks?.warnings.length > 0 && el("p.notice.warning", risks.warnings.join(" ")),
  ];
}

function riskHeadline({ summary }) {
  if (!summary.outcome?.panel) return null;
  const { cases, events, failed, panel } = summary.outcome;
  return [
    el(
      "dl.figures.explained.risks",
      figuresOf(panel).map(([key, title, meaning]) => figureCard(title, panel[key], decimal, meaning)),
    ),
    el(
      "p.note",
      `Over ${plural(cases, "case")} with a known outcome, with 95% intervals.`,
      failed > 0 && ` That includes ${count(failed)} that failed, given the mean risk of the others.`,
      ` The outcome happened in ${count(events)} (${share(events / cases)}).`,
      summary.cases > cases && ` It is not known for ${plural(summary.cases - cases, "other case")}.`,
    ),
  ];
}

function estimateCell(estimate, format = decimal) {
  return estimate ? [el("b", format(estimate.value)), " ", el("small", interval(estimate, format))] : el("small", "–");
}

/** Rows are [name, figures]. It has a column for each figure that the panel has. */
function figuresTable(label, firstHeading, panel, rows, cell = (figures, key) => estimateCell(figures?.[key])) {
  const columns = figuresOf(panel);
  const cells = ([name, figures]) => [name, ...columns.map(([key]) => cell(figures, key))];
  return stackedTable("risk-figures", label, [firstHeading, ...columns.map(([, title]) => title)], rows.map(cells));
}

function differenceCell({ differences, p_holm }, key) {
  if (!differences[key]) return estimateCell(null);
  const isBetter = differences[key].value > 0 === ["auroc", "auprc"].includes(key);
  const finding = p_holm[key] < SIGNIFICANT && el(`span.badge.${isBetter ? "correct" : "wrong"}`, isBetter ? "better" : "worse");
  return [estimateCell(differences[key], signedDecimal), el("small.sum", pValue(p_holm[key]), " ", finding)];
}

function baselinesSection({ cases, panel, uncalibrated, baselines }) {
  const named = Object.entries(baselines).map(([name, figures]) => [
    [name, figures.cases < cases && el("small", ` (${plural(figures.cases, "case")})`)],
    figures,
  ]);
  const rows = [[el("b", PANEL), panel], ...(uncalibrated ? [["before calibration", uncalibrated]] : []), ...named];
  const title = named.length ? "Beside the baselines" : "Before and after calibration";
  const tests = named.length > 0 && [
    el("h3.tests", "The panel less each baseline"),
    el(
      "p.note",
      "Paired, on the cases that both have a risk for. Each p is corrected by Holm's method for the number of baselines. The panel is called better or worse where p is under 0.05.",
    ),
    figuresTable("Paired tests", "against", panel, named, differenceCell),
  ];
  return rows.length > 1 && section(title, null, figuresTable(title, "risk by", panel, rows), tests);
}

function rocSection(systems) {
  if (!systems[0].roc.length) return null;
  const series = systems.map(({ name, roc, figures }) => ({
    name: [name, el("small", figures?.auroc ? ` ${decimal(figures.auroc.value)}` : " no curve")],
    points: roc.map(([x, y]) => ({ x, y })),
  }));
  return section(
    "ROC curves",
    "Nearer the top left is better, and the diagonal is chance. The legend gives each curve's AUROC.",
    lineChart({
      label: "ROC curves",
      across: shareAxis("false alarms, of cases without the outcome"),
      up: shareAxis("caught, of cases with the outcome"),
      series,
      behind: chartRule("ideal", 0, 0, 1, 1),
      hasMarkers: false,
    }),
  );
}

function riskCalibrationSection(systems) {
  // A bin of two or three cases would throw the line from edge to edge.
  const isWeak = ({ cases }) => cases < FEW_CASES;
  const point = (name, { risk, observed, cases }) => ({
    x: risk,
    y: observed.value,
    isWeak: isWeak({ cases }),
    title: `${name}, ${plural(cases, "case")}: risk ${share(risk)}, happened in ${share(observed.value)}`,
  });
  const series = systems.map(({ name, bins }) => ({ name, points: bins.map((bin) => point(name, bin)) }));
  const whiskers = systems[0].bins
    .filter((bin) => !isWeak(bin))
    .map(({ risk, observed: { ci } }) => chartRule("whisker", risk, ci[0], risk, ci[1]));
  const rows = systems.flatMap(({ name, bins }) =>
    bins.map(({ range, cases, risk, observed }) => [
      name,
      range.map(percent).join(" to "),
      count(cases),
      share(risk),
      withInterval(observed, share),
    ]),
  );
  const hasWeak = systems.some(({ bins }) => bins.some(isWeak));
  return section(
    "Calibration curves",
    `Below the diagonal, risks are too high. Grey bars are the panel's 95% intervals.${hasWeak ? ` A faint point off the lines has under ${FEW_CASES} cases.` : ""}`,
    lineChart({
      label: "Calibration curves. Their numbers follow as a table.",
      across: shareAxis("mean risk in the bin"),
      up: shareAxis("share in which it happened"),
      series,
      behind: [chartRule("ideal", 0, 0, 1, 1), whiskers],
    }),
    folded("As numbers", dataTable("numbers", "Calibration", ["risk by", "bin", "cases", "risk", "happened"], rows)),
  );
}

function curveSections(curves, { panel, baselines }) {
  const others = Object.entries(curves.baselines).map(([name, own]) => ({ name, figures: baselines[name], ...own }));
  const systems = [{ name: PANEL, figures: panel, ...curves.panel }, ...others];
  return el("div.curves", rocSection(systems), riskCalibrationSection(systems));
}

function riskStagesSection({ cases, stages, panel }) {
  const row = ({ name, answered, figures }) => {
    const remark = figures ? answered < cases && `${count(answered)} had a risk` : "no risk is given";
    return [[name, remark && el("small.sum", remark)], figures];
  };
  return section(
    "Figures by stage",
    "Of the experts' risks fused, before any conclusion. A shorter case carries its last risk forward, and one without a risk is given the mean of the others.",
    figuresTable("Figures by stage", "after", panel, [...stages.map(row), [el("b", "conclusion"), panel]]),
  );
}

function riskGroupsSection({ groupings }, { panel }) {
  const row = (group) => [[group.name, el("small.sum", `${count(group.events)} of ${plural(group.cases, "case")}`)], group];
  const grouping = ([key, groups]) =>
    folded(`By ${key} (${plural(groups.length, "group")})`, figuresTable(`Figures by ${key}`, "cases", panel, groups.map(row)));
  const note = "Of the conclusion, by the cases' metadata. Each group says in how many cases the outcome happened.";
  return groupings.length > 0 && section("Figures by group", note, groupings.map(grouping));
}

function sourcesSection({ sources }, isMixed) {
  const rows = Object.entries(sources).map(([name, cases]) => [
    [name, el("small.sum", meaningOf("sources", name))],
    count(cases),
  ]);
  const title = "Where the risks came from";
  const note = isMixed && "Risks from different sources may not be on one scale.";
  return rows.length > 0 && section(title, note, dataTable("sources", title, ["the conclusion's risk", "cases"], rows));
}

function riskPanels({ summary: { outcome }, risks, experts }) {
  return [
    risks && [
      baselinesSection(outcome),
      curveSections(risks, outcome),
      riskStagesSection(outcome),
      riskGroupsSection(risks, outcome),
    ],
    outcome && sourcesSection(outcome, risks?.is_mixed),
    expertsSection(experts),
  ];
}
