// The run's data, and what its flags, measures and routing parts mean.

const run = JSON.parse(document.getElementById("run").textContent);
const isPrediction = Boolean(run.settings.task);
const answeredBy = run.settings.model ?? (isPrediction ? "fitted experts" : "knowledge experts");

const meaningOf = (kind, name) => (Object.hasOwn(run.meanings[kind], name) ? run.meanings[kind][name] : null);
const flagTags = (flags) => flags.map((flag) => el("span.tag", { title: meaningOf("flags", flag) }, flag));

/** A flag of the user's own has no meaning here, and is left out. */
function flagMeanings(flags) {
  return labelled(
    "remarks.meanings",
    [...new Set(flags)].map((flag) => [flag, meaningOf("flags", flag)]),
  );
}

function measureTitle(name) {
  const isBare = ["diagnosis", "differential", "plan"].includes(name);
  return isBare ? `${name} score` : name.replaceAll("_", " ");
}
