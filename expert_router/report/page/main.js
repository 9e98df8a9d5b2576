// Showing whatever the address names: the overview, or one case.

const rowNumbers = new Map(run.rows.map((row, number) => [row.id, number]));
for (const row of run.rows) row.corrections = [];
for (const [id, line] of run.corrections) run.rows[rowNumbers.get(id)]?.corrections.push(line);

const table = new CaseTable(run.rows, isPrediction ? riskLayout(run.rows) : diagnosisLayout(run.leading_measures));
const overviewView = document.getElementById("overview");
const caseView = document.getElementById("case");
let openId = null;

function display(view, title) {
  overviewView.hidden = view !== overviewView;
  caseView.hidden = view !== caseView;
  document.title = `${title} · expert-router report`;
}

const rowOf = (id) => run.rows[rowNumbers.get(id)];

async function pageOfCase(id) {
  if (!rowOf(id)) return unknownCasePage(id, table);
  try {
    return casePage(await unpackCase(rowNumbers.get(id)), rowOf(id), table);
  } catch (error) {
    return problemPage(id, `This case cannot be opened: ${error}`, table);
  }
}

async function openCase(id) {
  const page = await pageOfCase((openId = id));
  if (openId !== id) return;
  const followed = caseView.contains(document.activeElement) && document.activeElement.rel;
  caseView.replaceChildren(page);
  display(caseView, id);
  scrollTo(0, 0);
  // Someone who is stepping through the cases stays on Next or Previous.
  ((followed && caseView.querySelector(`[rel=${followed}]`)) || caseView.querySelector("h1")).focus({
    preventScroll: true,
  });
}

function followAddress() {
  const view = viewInAddress();
  table.show(view);
  if (view.case !== null) return openCase(view.case);
  display(overviewView, run.name);
  if (openId !== null) table.focusRow(rowOf(openId));
  else if (location.hash) table.element.scrollIntoView();
  openId = null;
}

history.scrollRestoration = "manual";
overviewView.append(overviewPage(run, table));
addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && openId !== null) location.hash = table.linkBack(rowOf(openId));
});
followAddress();
