"""The HTML report, in a real browser."""

import pytest
from model_server import agreeable, opinion
from report_runs import HOSTILE, HOSTILE_ID, interrupted, listed, repeated, texts

from expert_router import Case, ExpertRouter, write_report


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def test_the_figures_are_the_summarys_with_intervals(open_report, ward_run):
    page, figures = open_report(ward_run), ward_run.summary.figures

    assert texts(page, ".figure")[0] == "Correct" + "60.0%" + "23.1% to 88.2%"
    assert texts(page, ".figure strong")[3:] == [f"{figures.final.top_1:.1%}", f"{figures.clinfescore:.3f}"]
    by_stage = page.get_by_role("table", name="Accuracy by stage")
    accuracies = [*(stage.correct for stage in figures.stages), figures.final_correct]
    assert texts(by_stage, "td b") == [f"{share:.1%}" for accuracy in accuracies for _, share in accuracy]
    assert page.get_by_role("table", name="Experts used").locator("tbody tr").count() == 17
    assert texts(page, ".reliability title") == [
        "4 cases: stated 70.0%, right 75.0%",
        "1 case: stated 100.0%, right 0.0%",
    ]
    assert "Not a medical device" in page.inner_text("body")
    assert "Knowledge experts answered" not in page.inner_text("body")


def test_cases_are_searched_filtered_and_sorted(open_report, ward_run):
    page = open_report(ward_run)

    for name, expected in [("failed", ["ward-3"]), ("flagged", ["ward-10", HOSTILE_ID])]:
        page.locator(f"input[value={name}]").check()
        assert listed(page) == expected
    page.get_by_role("searchbox").fill("ECHEC gout")
    page.get_by_role("radio", name="wrong").check()
    assert listed(page) == ["ward-10"]
    page.get_by_role("searchbox").fill("nothing like it")
    assert page.get_by_role("status").inner_text() == "No case matches."

    page.get_by_role("searchbox").fill("ward")
    page.get_by_role("radio", name="all").check()
    page.get_by_role("button", name="case", exact=True).click()
    assert listed(page) == ["ward-1", "ward-2", "ward-3", "ward-10"]
    page.get_by_role("button", name="F1").dblclick()
    assert listed(page) == ["ward-1", "ward-2", "ward-10", "ward-3"]


def test_a_case_is_a_timeline(open_report, ward_run):
    page, stage = open_report(ward_run, "ward-1"), ward_run.results[0].stages[1]
    shown, first = page.locator(".timeline > li").nth(1), stage.experts[0]

    assert texts(page, ".timeline h2") == ["history", "tests", "Conclusion"]
    assert texts(shown, ".evidence .prose") == ["Blisters. RIGHT"]
    assert texts(shown, ".scores .number") == [
        f"{score.score:z.2f}".replace("-", "−") for score in stage.routing[0].scores
    ]
    assert texts(shown, ".chosen > :first-child") == [f"{e.replace('_', ' ')} ✓" for e in stage.experts]
    assert stage.routing[0].reasons[first] in shown.inner_text()
    shown.get_by_text("Memory after this stage").first.click()
    assert "Burn (no heat)" in shown.locator("details[open]").inner_text()
    assert texts(page, "#case .heatmap tr:has(.reference) td") == ["30% #2", "60% #1", "70% #1"]
    assert texts(shown, ".change") == ["up from #2", "new"]


def test_facts_are_marked_in_place_after_characters_that_a_browser_counts_twice(open_report, ward_run):
    page, result = open_report(ward_run, "ward-2"), ward_run.results[2]

    assert texts(page, ".marked") == [result.conclusion, result.reference]
    marks = {kind: texts(page, f"mark.{kind}") for kind in ("matched", "contradicted", "missed", "extra")}
    assert marks == {
        "matched": ["Frostbite", "frostbite"],
        "contradicted": ["fever", "fever"],
        "missed": ["jaundice"],
        "extra": ["cough"],
    }
    signs = page.eval_on_selector_all("mark", "all => all.map(m => getComputedStyle(m, '::before').content)")
    assert len(set(signs)) == 4


def test_html_and_script_stay_text(open_report, ward_run):
    page = open_report(ward_run)

    page.get_by_role("link", name=HOSTILE_ID).click()
    page.wait_for_selector(".timeline")

    assert texts(page, "#case h1") == [HOSTILE_ID]
    assert texts(page, ".timeline h2")[0] == HOSTILE
    assert texts(page, ".evidence .prose") == [f"EVIL {HOSTILE}"]
    assert texts(page, ".opinion .prose") == [HOSTILE] * 3
    assert page.locator("main :is(img, script, #x)").count() == 0
    assert page.evaluate("window.hacked") is None


def test_the_policy_stops_any_other_script(browser, ward_run):
    file = write_report(ward_run)
    file.write_bytes(file.read_bytes().replace(b"<main>", b"<script>window.hacked = 1</script><main>"))
    with browser.new_page(offline=True) as page:
        page.goto(file.as_uri())

        assert (page.inner_text("h1"), page.evaluate("window.hacked")) == ("ward", None)


def test_the_keyboard_is_enough(open_report, ward_run):
    page = open_report(ward_run)
    press = page.keyboard.press

    press("Tab")
    press("Enter")
    page.keyboard.type("ward-1")
    for _ in range(9):  # The filters, seven headings, the first case.
        press("Tab")
    press("Enter")
    page.wait_for_selector("#case h1:focus:text-is('ward-1')")
    press("Shift+Tab")
    assert focused(page) == "Next"
    press("Enter")
    page.wait_for_selector("#case h1:text-is('ward-10')")
    press("Escape")
    page.wait_for_selector(".cases")

    assert (focused(page), listed(page)) == ("ward-10", ["ward-1", "ward-10"])


@pytest.mark.parametrize("case", [None, "ward-2", HOSTILE_ID], ids=["overview", "case", "long words"])
def test_a_narrow_screen_does_not_scroll_sideways(open_report, ward_run, case):
    page = open_report(ward_run, case, width=320)

    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")

    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_failed_case_shows_why_and_the_stage_that_failed(open_report, ward_run):
    page = open_report(ward_run, "ward-3")

    assert texts(page, ".timeline h2") == ["history", "tests", "Conclusion"]
    *lost, status = texts(page, ".timeline .warning")
    assert [notice.startswith("No opinion: ") for notice in lost] == [True] * 3
    assert [status] == [ward_run.results[3].status]
    failing = page.locator(".timeline > li").nth(1).locator(".failure").inner_text()
    who = ", ".join(ward_run.results[3].stages[1].experts).replace("_", " ")
    assert failing.startswith(f"The case failed at this stage. There was no usable answer from {who}.")
    assert "it holds no JSON object" in failing


def test_many_cases_come_a_page_at_a_time(open_report, ward_run, tmp_path):
    page = open_report(repeated(ward_run, tmp_path / "many", 120))

    page.get_by_role("button", name="Next page").click()
    assert listed(page) == [f"case-{n}" for n in range(50, 100)]
    page.get_by_role("link", name="case-99").click()
    page.get_by_role("link", name="Next").click()
    page.wait_for_selector("#case h1:text-is('case-100')")
    page.get_by_role("link", name="All cases").click()
    page.wait_for_selector(".cases")

    assert page.get_by_role("status").inner_text() == "101 to 120 of 120 cases"


@pytest.mark.parametrize("finished", [0, 2])
def test_an_unfinished_run_says_so(open_report, ward_run, tmp_path, finished):
    page = open_report(interrupted(ward_run, tmp_path / "cut", finished))

    assert texts(page, ".notice") == [f"This run is unfinished. The report covers {finished} of 6 cases."]
    assert len(listed(page)) == finished


@pytest.mark.parametrize(
    ("strategy", "has_scores"), [("adaptive", True), ("dense", False), ("single", False)]
)
def test_knowledge_experts_without_references(open_report, tmp_path, strategy, has_scores):
    case = Case(id="1", stages=["Muscle cramps and hypokalemia.", "", "Muscle cramps and hypokalemia."])
    run = ExpertRouter(strategy=strategy).run([case], tmp_path / "run", progress=False)
    page = open_report(run, "1")

    assert "Knowledge experts answered" in texts(page, "#overview .notice")[0]
    assert "No case has a reference" in texts(page, "#overview .notice")[1]
    assert page.locator(".figure, mark").count() == 0
    assert page.locator(".opinion").count() == sum(len(stage.opinions) for stage in run.results[0].stages)
    assert (page.locator(".scores").count() > 0) == has_scores
    assert "No new evidence." in texts(page, ".timeline > li")[1]


def test_a_debate_shows_each_round_and_who_gave_no_opinion(open_report, panel, server, case, tmp_path):
    roles = []

    def quarrel(request):
        if request.role == "chair":
            return agreeable(request)
        roles.append(request.role)
        return "not JSON" if request.role == roles[0] else opinion(f"Disease of {request.role}")

    server.respond = quarrel
    run = panel(strategy="debate").run([case], tmp_path / "run", progress=False)
    stage = open_report(run, case.id).locator(".timeline > li").first

    assert texts(stage, ".block:has(.reason) > h4")[-1] == "Round 3, having read the discussion"
    assert texts(stage, ".opinion h4 small") == [f" Round {n}" for n in (1, 1, 1, 2, 2, 3, 3)]
    assert texts(stage, ".warning") == [f"No opinion: {run.results[0].stages[0].failures[0].cause}"]


@pytest.mark.parametrize("strategy", ["mac", "self-consistency"])
def test_strategies_without_scores_show_every_opinion(open_report, panel, server, case, tmp_path, strategy):
    def respond(request):
        schema = request.body["response_format"]["json_schema"]["schema"]["properties"]
        if "experts" not in schema:
            return agreeable(request)
        choices = schema["experts"]["items"]["enum"]
        return {"experts": [choices[len(server.requests) % len(choices)]]}

    server.respond = respond
    run = panel(strategy=strategy).run([case], tmp_path / "run", progress=False)
    page = open_report(run, case.id)

    assert (
        page.locator(".opinion").count() == sum(len(stage.opinions) for stage in run.results[0].stages) >= 5
    )
    assert page.locator(".scores, .warning").count() == 0
