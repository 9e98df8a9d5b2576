// One case as a timeline.

async function unpackCase(number) {
  const bytes = Uint8Array.from(atob(document.getElementById(`packed-${number}`).textContent), (c) =>
    c.charCodeAt(0),
  );
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The neighbours are those in the table as it is searched, filtered and sorted. */
function caseNavigation(row, table) {
  const { shown } = table;
  const place = shown.indexOf(row);
  const link = (rel, title, neighbour) =>
    place >= 0 && neighbour && el("a.button", { rel, href: table.linkTo(neighbour) }, title);
  return el(
    "nav.pager",
    { "aria-label": "Cases" },
    el("a.button", { href: table.linkBack(row) }, "All cases"),
    el("span", place >= 0 && `${count(place + 1)} of ${count(shown.length)}`),
    link("prev", "Previous", shown[place - 1]),
    link("next", "Next", shown[place + 1]),
  );
}

function problemPage(title, problem, table, ...more) {
  const heading = el("div.title", el("h1", { tabindex: -1 }, title));
  return el("div", caseNavigation(null, table), heading, el("p.notice.warning", problem), more);
}

function unknownCasePage(id, table) {
  const words = searchWords(id.replace(/[^\p{L}\p{N}]/gu, " "));
  const near = table.rows.filter((row) => words.every((word) => searchable(row.id).includes(word))).slice(0, 5);
  const links = near.map((row) => el("a.button", { href: table.linkTo(row) }, row.id));
  const problem = `This run has no case "${id}"${run.is_finished ? "" : " yet"}.`;
  return problemPage("No such case", problem, table, near.length > 0 && el("p.pager", "Did you mean", links));
}

function diagnosisSummary(row) {
  return [
    ...Object.entries(row.scores).map(([name, value]) => [measureTitle(name), decimal(value)]),
    [row.verdict === "failed" ? "status" : "diagnosis", el("span.clamp", row.answer)],
    ["reference", row.reference && el("span.clamp", row.reference)],
    ["ClinFEScore", row.f1 !== null && decimal(row.f1)],
  ];
}

function caseSummary(row, result) {
  const { usage } = result;
  const tokens = usage.prompt_tokens + usage.completion_tokens;
  return labelled("totals", [
    ...(isPrediction ? riskSummary(row, result) : diagnosisSummary(row)),
    ["model calls", usage.calls && count(usage.calls)],
    ["tool calls", usage.tool_calls && count(usage.tool_calls)],
    ["tokens", tokens && count(tokens)],
    ["cost", usage.calls && [dollars(usage.cost), usage.cached && el("small", " with cached replies as first paid")]],
  ]);
}

function movementSection({ steps, tracks }, row) {
  const cell = (place) =>
    place
      ? heatCell(place.probability, percent(place.probability), el("small", ` #${place.rank}`))
      : heatCell(0, el("small", "–"));
  const rows = tracks.map(({ name, is_reference, places }) => [
    [name, is_reference && referenceTag()],
    ...places.map(cell),
  ]);
  const isMissed = row.reference && !tracks.some((track) => track.is_reference);
  const note = `The probability and rank of whatever reached the first three.${isMissed ? " No entry is the reference." : ""}`;
  const title = "How the differential moved";
  return rows.length > 0 && section(title, note, dataTable("heatmap", title, ["diagnosis", ...steps], rows));
}

function timelineStep(sign, title, body) {
  return el("li", el("section.panel", el("h2", { "data-sign": sign, tabindex: -1 }, title), body));
}

function casePage(result, row, table) {
  const evidenceText = new Map(
    result.stages.flatMap((stage) => stage.evidence).map(({ id, text }) => [id, text]),
  );
  const stages = result.stages.map((stage, place) =>
    timelineStep(place + 1, stage.name, stageBody(result, place, evidenceText)),
  );
  const ending = timelineStep("=", "Conclusion", (isPrediction ? predictionBody : conclusionBody)(result, row));
  const verdict = isPrediction ? riskVerdictBadge(row, table.alarm) : verdictBadge(row.verdict);
  const toEnding = () => {
    ending.scrollIntoView();
    ending.querySelector("h2").focus({ preventScroll: true });
  };
  return el(
    "div",
    caseNavigation(row, table),
    el(
      "div.title",
      el("h1", { tabindex: -1 }, row.id),
      el("div.tags", verdict, tags([answeredBy]), flagTags(row.flags)),
      el("button", { onclick: toEnding }, "Go to the conclusion"),
    ),
    [...row.corrections, result.ledger_note].map((line) => line && el("p.notice.warning", line)),
    result.outcome?.question && el("p.prose.question", result.outcome.question),
    caseSummary(row, result),
    labelled("inline.metadata", Object.entries(row.metadata)),
    flagMeanings(row.flags),
    withheldBlock(result.withheld),
    seekingSection(result),
    isPrediction ? courseSection(result.course, row) : movementSection(result.movement, row),
    el("ol.timeline", stages, ending),
  );
}
