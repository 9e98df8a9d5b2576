// One case as a timeline.

async function unpackCase(number) {
  const bytes = Uint8Array.from(atob(document.getElementById(`packed-${number}`).textContent), (c) =>
    c.charCodeAt(0),
  );
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The neighbours are those in the table as it is searched, filtered and sorted. */
function caseNavigation(row, shown) {
  const place = shown.indexOf(row);
  const link = (rel, title, neighbour) =>
    place >= 0 && neighbour && el("a.button", { rel, href: caseLink(neighbour) }, title);
  return el(
    "nav.pager",
    { "aria-label": "Cases" },
    el("a.button", { href: "#cases" }, "All cases"),
    el("span", place >= 0 && `${count(place + 1)} of ${count(shown.length)}`),
    link("prev", "Previous", shown[place - 1]),
    link("next", "Next", shown[place + 1]),
  );
}

function caseSummary(row, { usage }) {
  return labelled("totals", [
    [row.verdict === "failed" ? "status" : "diagnosis", el("span.clamp", row.answer)],
    ["reference", row.reference && el("span.clamp", row.reference)],
    ["ClinFEScore", row.f1 !== null && decimal(row.f1)],
    ["model calls", usage.calls && count(usage.calls)],
    ["cost", usage.calls && dollars(usage.cost)],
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

function casePage(result, row, shown, settings) {
  const evidenceText = new Map(
    result.stages.flatMap((stage) => stage.evidence).map(({ id, text }) => [id, text]),
  );
  const stages = result.stages.map((stage, place) =>
    timelineStep(place + 1, stage.name, stageBody(result, place, evidenceText)),
  );
  const ending = timelineStep("=", "Conclusion", conclusionBody(result, row));
  const toEnding = () => {
    ending.scrollIntoView();
    ending.querySelector("h2").focus({ preventScroll: true });
  };
  return el(
    "div",
    caseNavigation(row, shown),
    el(
      "div.title",
      el("h1", { tabindex: -1 }, row.id),
      el("div.tags", verdictBadge(row.verdict), tags([settings.model ?? "knowledge experts", ...row.flags])),
      el("button", { onclick: toEnding }, "Go to the conclusion"),
    ),
    caseSummary(row, result),
    movementSection(result.movement, row),
    el("ol.timeline", stages, ending),
  );
}
