// The run as a whole.

const HEADLINES = [
  ["correct", "Correct", share],
  ["correct_top_5", "Correct in the top 5", share],
  ["correct_top_10", "Correct in the top 10", share],
  ["top_1", "Exact concept", share],
  ["clinfescore", "Mean ClinFEScore", decimal],
];

// Resampling cases that are all alike gives an interval of no width, which would claim certainty.
const interval = ({ ci }, format) => (ci[1] - ci[0] > 1e-9 ? ci.map(format).join(" to ") : "no interval");
const withInterval = (estimate, format) => [
  format(estimate.value),
  " ",
  el("small", interval(estimate, format)),
];

function intervalBar({ value, ci }) {
  return el("span.interval", { "--value": value, "--low": ci[0], "--high": ci[1] });
}

function figureCard(title, estimate, format, meaning) {
  return el(
    "div.figure",
    el("dt", title),
    el(
      "dd",
      el("strong", format(estimate.value)),
      intervalBar(estimate),
      el("small", interval(estimate, format)),
      meaning && el("p.note", meaning),
    ),
  );
}

function measureCards(names, measures) {
  const card = (name) => {
    const [estimate, title] = [measures[name], measureTitle(name)];
    const meaning = `${meaningOf("measures", name)} Over ${plural(estimate.cases, "case")}.`;
    return figureCard(title[0].toUpperCase() + title.slice(1), estimate, decimal, meaning);
  };
  return names.length > 0 && el("dl.figures.explained", names.map(card));
}

/** A run of decisions is measured by those, and its final diagnosis is a side issue. */
function headline({ quality, measures, leading_measures: leading }) {
  const cards = (...names) => measureCards(names.filter((name) => measures[name]), measures);
  const seeking = cards("seeking: recall", "seeking: precision");
  if (!leading.length) return [cards("diagnosis", "differential"), quality && headlineFigures(quality), seeking];
  return [cards(...leading), el("p.note", "Means over the cases' stages, with 95% intervals."), seeking];
}

function headlineFigures({ cases, not_scored, estimates }) {
  const unscored = not_scored ? ` That includes ${count(not_scored)} not scored, which earn nothing.` : "";
  return [
    el(
      "dl.figures",
      HEADLINES.filter(([key]) => estimates[key]).map(([key, title, format]) =>
        figureCard(title, estimates[key], format),
      ),
    ),
    el(
      "p.note",
      `Over ${plural(cases, "case")} with a reference, with 95% intervals.${unscored} `,
      "Correct is the reference's diagnosis or a more specific one, with nothing contradicted. ",
      "By exact concept, a subtype does not count.",
    ),
  ];
}

function totals(summary) {
  const usedModel = summary.usage.calls > 0;
  return labelled("totals", [
    ["cases", count(summary.cases)],
    ["failed", count(summary.failed)],
    ["incomplete", summary.incomplete && count(summary.incomplete)],
    ["opinions not given", summary.expert_failures && count(summary.expert_failures)],
    ["experts per stage", summary.experts_per_stage.toFixed(1)],
    ["distinct experts per case", summary.distinct_experts.toFixed(1)],
    ["model calls per case", summary.calls_per_case.toFixed(1)],
    ...run.aid_lines,
    ["tokens per case", usedModel && count(summary.tokens_per_case)],
    ["paid", usedModel && dollars(summary.paid.cost)],
  ]);
}

function notices(run) {
  const done = `${count(run.rows.length)} of ${plural(run.case_count, "case")}`;
  const concluder = run.settings.conclusion_model;
  return [
    !run.is_finished &&
      el("p.notice.warning", el("b", "This run is unfinished."), ` The report covers ${done}.`),
    !isPrediction &&
      !run.settings.model &&
      el(
        "p.notice",
        el("b", "Knowledge experts answered, not a language model."),
        " They rank diseases by findings: useful for rare disease, poor at common disease and picture quizzes.",
        concluder && ` The conclusions are by ${concluder}.`,
      ),
    isPrediction && predictionNotices(run),
    !isPrediction &&
      !run.quality &&
      !run.leading_measures.length &&
      run.rows.length &&
      el("p.notice", "No case has a reference, so there is no accuracy to report."),
    correctionsNotice(run.rows.filter((row) => row.corrections.length)),
    !run.has_prompts &&
      el("p.notice", "This report has no prompts or raw replies. It still holds the cases' text."),
  ];
}

function correctionsNotice(rows) {
  const link = addressOf({ ...FIRST_VIEW, filter: "reference corrected" });
  return (
    rows.length > 0 &&
    el(
      "p.notice.warning",
      el("b", `The reference of ${plural(rows.length, "case")} was corrected after the run.`),
      " The figures use the corrected references. ",
      el("a", { href: link }, "See which."),
    )
  );
}

function accuracyTable(label, firstHeading, rows) {
  const cell = (estimate) =>
    estimate
      ? [el("b", share(estimate.value)), intervalBar(estimate), el("small", interval(estimate, share))]
      : el("small", "no differential");
  const cells = ({ name, estimates }) => [
    name,
    ...["top_1", "top_5", "top_10"].map((key) => cell(estimates?.[key])),
  ];
  return dataTable("accuracy", label, [firstHeading, "top-1", "top-5", "top-10"], rows.map(cells));
}

const rankedBy = (isExactOnly) => (isExactOnly ? "By exact concept." : "Any correct entry counts.");

function stagesSection({ stages, final, is_exact_only }) {
  const fused = stages.map((stage) => ({ ...stage, name: [stage.name, el("small", " fused")] }));
  return section(
    "Accuracy by stage",
    `${rankedBy(is_exact_only)} Fused: a stage's opinions merged, before any conclusion. A shorter case carries its last differential forward.`,
    accuracyTable("Accuracy by stage", "after", [...fused, { name: "conclusion", estimates: final }]),
  );
}

function groupsTable(label, groups) {
  const rows = groups.map((group) => ({
    ...group,
    name: [group.name, el("small", ` ${plural(group.cases, "case")}`)],
  }));
  return accuracyTable(label, "cases", rows);
}

function flagsSection({ subsets, is_exact_only }) {
  return (
    subsets.length > 0 &&
    section(
      "Accuracy by flag",
      `Of the conclusion. ${rankedBy(is_exact_only)}`,
      groupsTable("Accuracy by flag", subsets),
      flagMeanings(subsets.map(({ name }) => name.slice(name.indexOf(" ") + 1))),
    )
  );
}

function groupsSection({ groupings, is_exact_only }) {
  const grouping = ([title, groups]) =>
    folded(`By ${title} (${plural(groups.length, "group")})`, groupsTable(`Accuracy by ${title}`, groups));
  const note = `Of the conclusion, by the cases' metadata and the specialty of their reference. ${rankedBy(is_exact_only)}`;
  return groupings.length > 0 && section("Accuracy by group", note, groupings.map(grouping));
}

function measuresSection(measures) {
  const rows = Object.keys(measures).sort(naturalOrder).map((name) => [
    [measureTitle(name), el("small.sum", meaningOf("measures", name))],
    withInterval(measures[name], decimal),
  ]);
  const title = "Stage scores and process measures";
  const note = "Means over the cases that have each, with 95% intervals. A flag's mean is its share of cases.";
  return rows.length > 0 && section(title, note, dataTable("measures", title, ["measure", "mean"], rows));
}

function expertsSection({ ids, stages, any_stage }) {
  const columns = [...stages, any_stage];
  const cell = (id, { counts, cases }) => {
    const times = Object.hasOwn(counts, id) ? counts[id] : 0;
    return heatCell(times / cases, times ? percent(times / cases) : el("small", "0"));
  };
  const rows = ids.map((id) => [expertName(id), ...columns.map((column) => cell(id, column))]);
  const headings = ["expert", ...columns.map((column) => column.name)];
  const note = "The share of the cases at each stage on which an expert was consulted.";
  return (
    ids.length > 0 && section("Experts used", note, dataTable("heatmap", "Experts used", headings, rows))
  );
}

function settingTags({ task, strategy, top_k, leave_out, memory, stop_after, one_stage, seek, own_parts }) {
  const usesTopK = ["sparse", "adaptive", "random", "fixed", "llm", "debate"].includes(strategy);
  const words = [
    task,
    strategy,
    usesTopK && `top-k ${top_k}`,
    answeredBy,
    leave_out && `without ${leave_out.join(", ")}`,
    !memory && "no memory",
    stop_after && `stopped after stage ${stop_after}`,
    one_stage && "one stage",
    seek && `seeking, budget ${seek.budget}`,
    ...own_parts,
  ];
  return tags(words.filter(Boolean));
}

function provenance({ settings, versions, summary }) {
  const entries = [
    ...Object.entries(settings).map(([name, value]) => [
      name,
      value?.constructor === Object ? JSON.stringify(value) : String(value ?? ""),
    ]),
    ...Object.entries(versions).map(([name, value]) => [`${name} version`, value]),
    ["score signature", summary.score_signature],
  ];
  return el("footer", folded("Settings and versions", labelled("pairs", entries)));
}

function diagnosisPanels(run) {
  const { quality } = run;
  const accuracy = quality && [stagesSection(quality), calibrationSection(quality)];
  const splits = quality && [flagsSection(quality), groupsSection(quality)];
  const [experts, measures] = [expertsSection(run.experts), measuresSection(run.measures)];
  const ofDiagnosis = (...children) =>
    section("The final diagnosis", "It is scored by its name, apart from the decisions.", folded("Its accuracy", children));
  return run.leading_measures.length
    ? [measures, experts, quality && ofDiagnosis(headlineFigures(quality), el("div.panels", accuracy, splits))]
    : el("div.panels", accuracy, experts, splits, measures);
}

function overviewPage(run, table) {
  return el(
    "div",
    el(
      "div.title",
      el("h1", run.name),
      el("div.tags", settingTags(run.settings)),
      el("button", { onclick: table.focusSearch }, "Go to the cases"),
    ),
    notices(run),
    isPrediction ? riskHeadline(run) : headline(run),
    totals(run.summary),
    isPrediction ? riskPanels(run) : diagnosisPanels(run),
    table.element,
    provenance(run),
  );
}
