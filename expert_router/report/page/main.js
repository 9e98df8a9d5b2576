// The address says what is shown, so that Back works and a case can be linked to.

const run = JSON.parse(document.getElementById("run").textContent);
const table = new CaseTable(run.rows);
const overviewView = document.getElementById("overview");
const caseView = document.getElementById("case");
let openRow = null;

function display(view, title) {
  overviewView.hidden = view !== overviewView;
  caseView.hidden = view !== caseView;
  document.title = `${title} · expert-router report`;
}

async function openCase(number) {
  const row = (openRow = run.rows[number]);
  const page = await unpackCase(number)
    .then((result) => casePage(result, row, table.shown, run.settings))
    .catch((error) =>
      el(
        "div",
        el("h1", { tabindex: -1 }, row.id),
        el("p.notice.warning", `This case cannot be opened: ${error}`),
      ),
    );
  if (openRow !== row) return;
  const followed = caseView.contains(document.activeElement) && document.activeElement.rel;
  caseView.replaceChildren(page);
  display(caseView, row.id);
  scrollTo(0, 0);
  // Someone who is stepping through the cases stays on Next or Previous.
  ((followed && caseView.querySelector(`[rel=${followed}]`)) || caseView.querySelector("h1")).focus({
    preventScroll: true,
  });
}

function followAddress() {
  const id = new URLSearchParams(location.hash.slice(1)).get("case");
  const number = run.rows.findIndex((row) => row.id === id);
  if (number >= 0) return openCase(number);
  display(overviewView, run.name);
  if (openRow) table.focusRow(openRow);
  openRow = null;
}

history.scrollRestoration = "manual";
overviewView.append(overviewPage(run, table));
addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && openRow) location.hash = "cases";
});
followAddress();
