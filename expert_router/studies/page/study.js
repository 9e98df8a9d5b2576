// The cases on which two arms differ. The address holds the choice, so that it can be linked to.

const sets = JSON.parse(document.getElementById("answers").textContent);
const panel = document.getElementById("differing");
const choosers = Object.fromEntries([...panel.querySelectorAll("select")].map((select) => [select.name, select]));
const DIFFER = {
  correct: ([one], [other]) => (one === "correct") !== (other === "correct"),
  answers: (one, other) => one[0] !== other[0] || one[1].toLowerCase() !== other[1].toLowerCase(),
};

const RISKS_APART = 0.1;

// A case that failed in just one arm counts as the widest gap.
function riskGap([, , one], [, , other]) {
  return one === null || other === null ? Number(one !== other) : Math.abs(one - other);
}

function differingCases({ cases, task }, pair) {
  const answers = (n) => pair.map((arm) => arm.answers[n]);
  if (!task) return [...cases.keys()].filter((n) => DIFFER[choosers.show.value](...answers(n)));
  const gaps = cases.map((_, n) => riskGap(...answers(n)));
  return [...cases.keys()].filter((n) => gaps[n] > RISKS_APART - 1e-9).sort((m, n) => gaps[n] - gaps[m]);
}

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function choose(chooser, items, name, otherwise) {
  const chosen = items.find((item) => item.name === name) ?? otherwise;
  chooser.replaceChildren(...items.map((item) => new Option(item.name, item.name, false, item === chosen)));
  return chosen;
}

function answerCell(arm, number, id) {
  const [verdict, diagnosis] = arm.answers[number];
  const badge = el("span", { className: `badge ${verdict.includes(" ") ? "ungraded" : verdict}` }, verdict);
  const link = el("a", { href: `${arm.report}#case=${encodeURIComponent(id)}` }, diagnosis || "no answer");
  return el("td", {}, el("small", {}, arm.name), verdict && badge, " ", link);
}

function draw() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const set = choose(choosers.set, sets, asked.get("set"), sets[0]);
  const { arms, cases, task } = set;
  const pair = [choose(choosers.a, arms, asked.get("a"), arms[0]), choose(choosers.b, arms, asked.get("b"), arms[1] ?? arms[0])];
  const usual = cases.some(([, reference]) => reference) ? "correct" : "answers";
  choosers.show.value = Object.hasOwn(DIFFER, asked.get("show")) ? asked.get("show") : usual;
  choosers.show.parentElement.hidden = Boolean(task);
  const differing = differingCases(set, pair);
  const row = (n) => {
    const [id, reference] = cases[n];
    const heading = el("th", { scope: "row" }, el("b", {}, id), " ", reference);
    return el("tr", {}, heading, ...pair.map((arm) => answerCell(arm, n, id)));
  };
  const headings = [task ? "case and outcome" : "case and reference", ...pair.map((arm) => arm.name)];
  panel.querySelector("thead").replaceChildren(el("tr", {}, ...headings.map((text) => el("th", { scope: "col" }, text))));
  panel.querySelector("tbody").replaceChildren(...differing.map(row));
  panel.querySelector("table").hidden = !differing.length;
  const how = task ? `Their risks are ${100 * RISKS_APART} points or more apart` : "They differ";
  panel.querySelector("[role=status]").textContent = `${how} on ${differing.length} of ${cases.length} cases.`;
  if (asked.has("set")) panel.scrollIntoView();
}

panel.addEventListener("change", () => {
  location.hash = new URLSearchParams(Object.entries(choosers).map(([name, select]) => [name, select.value]));
});
// A link to the choice that is already shown changes no address.
document.getElementById("runs").addEventListener("click", ({ target }) => {
  if (target.hash && target.hash === location.hash) panel.scrollIntoView();
});
addEventListener("hashchange", draw);
draw();
