"""What a person sees of a run that predicts an outcome: its report, `show`, `--explain` and notebooks."""

import base64
import json
import re
import shutil
import zlib
from urllib.parse import quote

import pytest
from model_server import ModelServer

from expert_router import Case, ExpertRouter, Result, load_run, show_case, write_report

HOSTILE = '</script><img src="missing.png" onerror="window.hacked = 1">[bold]'
TASK = "<b>readmission</b>"
QUESTION = f"Will she come back? {HOSTILE}"
OF_DIAGNOSIS = re.compile(r"diagnos|differential|clinfescore|reference|\brank|undefined|NaN|null", re.I)
STAYS = {
    "caught": (0.9, True),
    "missed": (0.3, True),
    "alarm": (0.7, False),
    "quiet": (0.1, False),
    "open": (0.6, None),
    "broken": (None, True),
}


def stay(name, happened):
    later = {"text": f"Breathless.\nSTAY-{name}", "data": {"trace": "RAW-SERIES"}}
    return Case(
        id=name,
        stages=[{"name": "day 1", "evidence": "Chest pain."}, {"name": "day 2", "evidence": later}],
        outcomes={TASK: {"question": QUESTION, "happened": happened}},
        metadata={"ward": "east" if name in ("caught", "quiet") else "west"},
    )


def scripted(request):
    found = re.search(r"STAY-(\w+)", request.prompt)
    risk = STAYS[found[1]][0] if found else 0.2
    answer = "yes" if risk and risk >= 0.5 else "no"
    return {"answer": answer, "risk": risk, "explanation": f"Frail. {HOSTILE}"} if risk else "not JSON"


def altered(run, folder, change):
    """A copy of a run, with `change` made to each stored result."""
    shutil.copytree(run.path, folder)
    results = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    for result in results:
        change(result)
    (folder / "results.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
    load_run(folder).rescore()
    return load_run(folder)


def with_baselines_and_steps(result):
    result["baselines"] = {"SOFA": 0.25, "gradient boosting": 0.8 if result["outcome"]["happened"] else 0.05}
    result["stages"][0]["opinions"][0]["steps"] = [{"name": "critique", "text": f"Too low. {HOSTILE}"}]


@pytest.fixture(scope="module")
def plain_run(tmp_path_factory):
    cases = [stay(name, happened) for name, (_, happened) in STAYS.items()]
    with ModelServer() as server:
        server.respond = scripted
        router = ExpertRouter("openai/scripted", api_base=server.url, task=TASK, top_k=2)
        return router.run(cases, tmp_path_factory.mktemp("runs") / "ward", progress=False)


@pytest.fixture(scope="module")
def run(plain_run):
    return altered(plain_run, plain_run.path.with_name("unit"), with_baselines_and_steps)


@pytest.fixture(scope="module")
def tab(browser):
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: ".html" in request.url or problems.append(request.url))
    return page, problems


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a run's report. Any script error, complaint of the browser or other request fails the test."""
    page, problems = tab

    def open_page(run, address="", **options):
        page.goto(f"{write_report(run, path=tmp_path / 'report.html', **options).as_uri()}#{address}")
        return page

    problems.clear()
    yield open_page
    assert problems == []


def case_of(page, name):
    page.evaluate("address => { location.hash = address }", f"case={quote(name)}")
    page.wait_for_selector(f"#case h1:text-is('{name}')")
    return page.locator("#case")


def texts(scope, selector):
    return scope.locator(selector).all_text_contents()


def test_the_overview_has_the_figures_of_the_summary_and_a_curve_for_each_system(opened, run):
    page, figures = opened(run), run.summary.outcome
    estimates = [getattr(figures.panel, name) for name in ("auroc", "auprc", "brier", "ece")]

    assert texts(page, ".figure strong") == [f"{estimate.value:.3f}" for estimate in estimates]
    assert texts(page, "[aria-label='Beside the baselines'] tbody th") == ["the panel", *figures.baselines]
    sofa = page.locator("[aria-label='Paired tests'] tr:has-text('SOFA') td").first.text_content()
    assert f"+{figures.baselines['SOFA'].differences['auroc'].value:.3f}" in sofa
    assert f"p = {figures.baselines['SOFA'].p_holm['auroc']:.3f}" in sofa
    assert texts(page, "[aria-label='Figures by stage'] tbody th")[::2] == ["day 1", "conclusion"]
    assert texts(page, "[aria-label='Figures by ward'] tbody small.sum") == ["2 of 3 cases", "1 of 2 cases"]
    assert texts(page, ".sources td") == ["5"]
    for chart in ("ROC curves", "Calibration curves"):
        lines = page.locator(f"svg[aria-label^='{chart}'] polyline").all()
        assert len({line.get_attribute("stroke-dasharray") for line in lines}) == 3
    shown = page.inner_text("#overview")
    assert "1 that failed" in shown
    assert not OF_DIAGNOSIS.search(shown)


def test_missed_events_and_false_alarms_follow_the_alarm_in_the_address(opened, run):
    page = opened(run, "filter=missed events")
    assert texts(page, ".cases a") == ["missed"]

    page.check("[value='false alarms']")
    assert texts(page, ".cases a") == ["alarm"]

    page.fill(".alarm input", "10")
    page.press(".alarm input", "Enter")
    page.reload()
    assert sorted(texts(page, ".cases a")) == ["alarm", "quiet"]
    assert "missed events 0" in texts(page, ".filters label")

    page.check("[value='all']")
    page.click(".cases th:has-text('risk') button")
    assert texts(page, ".cases a") == ["quiet", "missed", "open", "alarm", "caught", "broken"]


def test_a_case_shows_its_risk_over_time_and_users_text_stays_text(opened, run):
    page = opened(run)
    assert TASK in texts(page, ".title .tag")
    case = case_of(page, "caught")

    assert texts(case, ".course .lead title") == ["fused, day 1: 20%", "fused, day 2: 90%"]
    assert texts(case, ".course .final text") == ["90%"]
    assert len(texts(case, ".course .legend li")) >= 3
    assert texts(case, ".question") == [QUESTION]
    assert texts(case, ".opinion > .prose")[0] == f"Frail. {HOSTILE}"
    assert texts(case, ".steps .prose") == [f"Too low. {HOSTILE}"]
    assert "Breathless.\nSTAY-caught" in case.inner_text()
    assert page.locator("img").count() == 0
    assert not OF_DIAGNOSIS.search(case.inner_text())


def test_a_failed_case_and_an_unknown_outcome_say_so_and_fit_a_phone(opened, run):
    page = opened(run)
    page.set_viewport_size({"width": 360, "height": 700})
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert page.evaluate(overflow) <= 0

    for name, words in {"broken": "The case failed at this stage", "open": "not known"}.items():
        shown = case_of(page, name).inner_text()
        assert words in shown
        assert not OF_DIAGNOSIS.search(shown)
        assert page.evaluate(overflow) <= 0
    page.set_viewport_size({"width": 1280, "height": 800})


@pytest.mark.parametrize(
    ("happened", "figures", "charts", "notice"),
    [(False, ["Brier", "ECE"], 1, "need cases both"), (None, [], 0, "No case has a known outcome")],
)
def test_figures_that_cannot_be_had_are_left_out(
    opened, plain_run, tmp_path, happened, figures, charts, notice
):
    page = opened(altered(plain_run, tmp_path / "run", lambda r: r["outcome"].update(happened=happened)))

    assert texts(page, ".figure dt") == figures
    assert page.locator(".chart").count() == charts
    assert notice in page.inner_text("#overview")
    assert not OF_DIAGNOSIS.search(page.inner_text("#overview"))


def test_a_report_holds_no_raw_series_and_without_prompts_no_text_of_steps(run, tmp_path):
    def unpacked(prompts):
        page = write_report(run, path=tmp_path / "report.html", prompts=prompts).read_text()
        blocks = re.findall(r'id="packed-\d+">([^<]+)', page)
        return page + "".join(zlib.decompress(base64.b64decode(block)).decode() for block in blocks)

    whole, shared = unpacked(prompts=True), unpacked(prompts=False)

    assert "Too low." in whole
    assert "RAW-SERIES" not in whole
    assert "Too low." not in shared


def test_the_terminal_gives_risks_and_the_outcome(run, capsys, monkeypatch, panel, server):
    monkeypatch.setenv("COLUMNS", "200")
    show_case(run, "missed")
    shown = " ".join(capsys.readouterr().out.split())

    assert f"critique Too low. {HOSTILE} risk 20% (stated)" in shown
    assert "fused 20% 30%" in shown
    assert "outcome happened risk by SOFA 25% risk by gradient boosting 80%" in shown
    assert not OF_DIAGNOSIS.search(shown)

    server.respond = scripted
    panel(task=TASK, top_k=1).run(
        [stay("alarm", False)], run.path.with_name("x"), progress=False, explain=True
    )
    explained = " ".join(capsys.readouterr().out.split())

    assert "risk: 70% (stated) outcome: did not happen" in explained
    assert "leading" not in explained


def test_rows_and_notebooks_give_risks_in_place_of_diagnoses(run):
    results: dict[str, Result] = {result.case_id: result for result in run.results}
    row, html = results["missed"].as_row(), results["missed"]._repr_html_()

    assert (row["risk"], row["risk_source"], row["outcome"], row["baseline.SOFA"]) == (
        0.3,
        "stated",
        True,
        0.25,
    )
    assert "diagnosis" not in row
    assert results["broken"].as_row().keys() == row.keys()
    assert "missed: risk 30%" in html
    assert "Too low." in html
    assert "<img" not in html
    assert "Fused risk: 20%" in results["missed"].stages[0]._repr_html_()
