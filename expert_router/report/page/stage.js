// One stage of a case: evidence, routing, opinions with their memories, and the fused differential.

const LEADERS = 3;

function evidenceBlock({ evidence, tool_calls }) {
  const item = ({ id, modality, text, image }) =>
    el(
      "li",
      el("p.note", el("span.cite", id), " ", modality),
      el("p.prose", text),
      image && el("p.note", `Image: ${image}`),
    );
  const readings = toolCallsBlock("Image models", tool_calls);
  return el("div.block", el("h3", "New evidence"), el("ul.evidence", evidence.map(item)), readings);
}

function listWithRest(items) {
  const rest = items.slice(LEADERS);
  return [
    el("ol.candidates", items.slice(0, LEADERS)),
    rest.length > 0 && folded(`${rest.length} more`, el("ol.candidates", { start: LEADERS + 1 }, rest)),
  ];
}

function candidateLine(label, probability, format = percent) {
  return el(
    "div.candidate",
    { "--share": probability },
    el("span", label),
    el("span.number", format(probability)),
  );
}

const fullName = ({ name, detail }) => (detail ? `${name} (${detail})` : name);

function included({ includes }) {
  const wordings = Object.entries(includes).map(([wording, share]) => `${wording} ${percent(share)}`);
  return wordings.length > 0 && folded(`Joins ${wordings.length} wordings`, el("p.note", wordings.join("; ")));
}

function rankChange(candidate, place, before) {
  if (!before.length) return null;
  const was = before.findIndex(({ name }) => name.toLowerCase() === candidate.name.toLowerCase());
  if (was === place) return null;
  return el("small.change", was < 0 ? "new" : `${was > place ? "up" : "down"} from #${was + 1}`);
}

function differentialBlock(title, differential, before, referenceRank) {
  const item = (candidate, place) => {
    const remarks = [place + 1 === referenceRank && referenceTag(), rankChange(candidate, place, before)];
    return el(
      "li",
      candidateLine([el("small", `#${place + 1} `), fullName(candidate), remarks], candidate.probability),
      included(candidate),
    );
  };
  return (
    differential.length > 0 &&
    el("div.block.differential", el("h3", title), listWithRest(differential.map(item)))
  );
}

const referenceTag = () => el("span.tag.reference", "reference");
const ruledOut = (dropped) =>
  dropped.map(({ name, reason }) => (reason ? `${name} (${reason})` : name)).join("; ");

function grounds(side, ids, findings, evidenceText) {
  const cited = ids.map((id) => [el("span.cite", { title: evidenceText.get(id) }, id), " "]);
  return ids.length + findings.length > 0 && el("p.note", `${side} `, cited, findings.join(", "));
}

function hypothesisItem(hypothesis, evidenceText) {
  return el(
    "li",
    candidateLine(fullName(hypothesis), hypothesis.probability),
    grounds("For", hypothesis.supporting, hypothesis.findings_for, evidenceText),
    grounds("Against", hypothesis.opposing, hypothesis.findings_against, evidenceText),
    citationsBlock(hypothesis.citations),
  );
}

function memoryDetails(notes) {
  const kept = labelled("remarks", [
    ["Holds", notes.hypotheses.map((held) => `${fullName(held)} ${percent(held.probability)}`).join("; ")],
    ["Last risk", notes.risk != null && riskText(notes.risk)],
    ["Because", notes.reasoning],
    ["Has ruled out", ruledOut(notes.ruled_out)],
    ["Open questions", notes.open_questions.join("; ")],
    ["Has read", notes.seen.join(", ")],
  ]);
  return kept && folded("Memory after this stage", kept);
}

/** A report without prompts has the steps' names, and not their text. */
function stepsDetails(steps = []) {
  const title = `Before the answer: ${steps.map(({ name }) => name).join(", ")}`;
  const item = ({ name, text }) => el("li", el("h5", name), el("p.prose", text));
  if (!steps.length) return null;
  return run.has_prompts ? folded(title, el("ol.steps", steps.map(item))) : el("p.note", title);
}

function opinionBody(opinion, stage, evidenceText) {
  const isLast = stage.opinions.findLast(({ expert }) => expert === opinion.expert) === opinion;
  const notes = isLast && Object.hasOwn(stage.memories, opinion.expert) && stage.memories[opinion.expert];
  const hypotheses = opinion.hypotheses.map((hypothesis) => hypothesisItem(hypothesis, evidenceText));
  return [
    opinion.risk != null && riskBar(opinion.risk, opinion.risk_source),
    opinion.reasoning && el("p.prose", opinion.reasoning),
    hypotheses.length ? listWithRest(hypotheses) : !isPrediction && el("p.note", "It puts no diagnosis forward."),
    labelled("remarks", [
      ["Rules out", ruledOut(opinion.ruled_out)],
      ["Refers to", opinion.referrals.map(expertName).join(", ")],
      ["Would test", opinion.tests.join("; ")],
      ["Taken out of its reply", opinion.dropped.join("; ")],
    ]),
    stepsDetails(opinion.steps),
    notes && memoryDetails(notes),
  ];
}

function opinionsBlock(stage, evidenceText, lines) {
  const card = ({ expert, step, opinion, cause, calls, tool_calls }) =>
    el(
      "div.opinion",
      el("h4", expertName(expert), step && el("small", ` ${step}`)),
      opinion === null
        ? el("p.notice.warning", `No opinion: ${cause}`)
        : opinionBody(stage.opinions[opinion], stage, evidenceText),
      toolCallsBlock("Tool calls", tool_calls),
      callsBlock(calls, lines),
    );
  const cards = stage.consultations.map(card);
  return cards.length > 0 && el("div.block", el("h3", "Opinions"), el("div.opinions", cards));
}

const failureNotice = ({ failure, status }) =>
  el("p.notice.failure", el("b", expertName(failure.line)), " ", status.replace(/^failed: /, ""));

function stageBody(result, place, evidenceText) {
  const stage = result.stages[place];
  const isFailing = result.failure?.stage === place + 1;
  const failure = isFailing && failureNotice(result);
  const requests = requestsBlock(stage.inquiry, evidenceText);
  const evidence = stage.evidence.length > 0 && evidenceBlock(stage);
  const otherCalls = otherCallsBlock(stage.other_calls, result.lines, isFailing);
  const decisions = decisionsBlock(result, place);
  if (!stage.routing.some(({ experts, standing }) => experts.length + standing.length)) {
    const quiet = !isFailing && el("p.note", evidence ? "Nobody was consulted." : "No new evidence.");
    return [failure, evidence, quiet, requests, otherCalls, decisions];
  }
  const before = result.stages[place - 1]?.differential ?? [];
  const deliberation = (lead) => [
    // A stay's measurements make a long list, so they get a column to themselves.
    isPrediction
      ? el("div.columns", lead, el("div", consultedBlock(stage), scoresBlock(stage)))
      : el("div.columns", el("div", lead, consultedBlock(stage)), scoresBlock(stage)),
    opinionsBlock(stage, evidenceText, result.lines),
  ];
  const turns = () =>
    el(
      "details",
      { open: stage.failures.length > 0 },
      el("summary", "Routing and opinions of every turn"),
      deliberation(null),
    );
  return [
    failure,
    requests ? [el("div.columns", evidence, requests), turns()] : deliberation(evidence),
    otherCalls,
    differentialBlock("Fused differential", stage.differential, before, result.stage_ranks[place]),
    fusedRiskBlock(stage, result.stages[place - 1]),
    decisions,
  ];
}
