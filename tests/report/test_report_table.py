"""Finding cases in the report, and the address that keeps the view."""

import shutil

import pytest
from report_runs import listed, repeated, texts

from expert_router import Case, ExpertRouter, compare, load_run
from expert_router.protocols import Routing


@pytest.fixture(scope="module")
def sites_run(tmp_path_factory):
    class ByWord:
        async def route(self, situation):
            return Routing(
                experts=("neurology" if "Seizures" in situation.evidence[0].text else "nephrology_urology",)
            )

    known = [("b", "Seizures.", "Epilepsy", "Leeds"), ("a", "Hematuria.", "Alport syndrome", "New York")]
    cases = [Case(id=i, stages=[text], reference=r, metadata={"site": site}) for i, text, r, site in known]
    return ExpertRouter(router=ByWord()).run(cases, tmp_path_factory.mktemp("runs") / "sites", progress=False)


def test_a_search_matches_the_start_of_words_and_says_where(open_report, sites_run):
    page = open_report(sites_run)

    for query, cases, where in [
        ("urology", ["a"], ["found in expert: nephrology urology"]),
        ("neuro", ["b"], ["found in expert: neurology"]),
        ("york urol", ["a"], ["found in site: New York", "found in expert: nephrology urology"]),
        ("ork", [], []),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert (listed(page), texts(page, ".match")) == (cases, where)


def test_cases_with_failed_experts_are_filtered(open_report, ward_run):
    page = open_report(ward_run)

    page.get_by_role("radio", name="expert failed").check()

    assert listed(page) == ["ward-3"]
    failed = sorted(failure.expert for failure in ward_run.results[3].stages[1].failures)
    assert texts(page, ".lost") == [f"no opinion from {', '.join(failed).replace('_', ' ')}"]


def test_the_view_survives_reload_and_back(open_report, ward_run, tmp_path):
    page = open_report(repeated(ward_run, tmp_path / "many", 120))
    first = listed(page)
    page.get_by_role("searchbox").press_sequentially("frost")
    page.get_by_role("radio", name="correct").check()
    page.get_by_role("button", name="case", exact=True).dblclick()
    page.get_by_role("button", name="Next page").click()
    address, second = page.url, [f"case-{n}" for n in range(69, 19, -1)]
    assert address.endswith("#search=frost&filter=correct&sort=case&order=descending&page=2")

    page.reload()
    assert (listed(page), page.get_by_role("searchbox").input_value()) == (second, "frost")
    assert page.get_by_role("radio", name="correct").is_checked()
    page.get_by_role("link", name="case-60").click()
    page.reload()
    page.get_by_role("link", name="Next").click()
    page.wait_for_selector("#case h1:text-is('case-59')")
    page.go_back()
    page.go_back()
    page.wait_for_selector(".cases")
    assert (page.url, listed(page)) == (address, second)

    for _ in range(5):  # The page, two sorts, the filter and the search.
        page.go_back()
    page.wait_for_selector(".match", state="detached")
    assert (listed(page), page.get_by_role("searchbox").input_value()) == (first, "")


def test_an_unknown_case_says_so_and_nonsense_in_the_address_is_left_out(open_report, ward_run):
    page = open_report(ward_run)
    address = page.url

    page.goto(f"{address}#case=Ward%2010")
    assert page.inner_text("#case .warning") == 'This run has no case "Ward 10".'
    page.get_by_role("link", name="ward-10").click()
    page.wait_for_selector("#case h1:text-is('ward-10')")
    page.goto(f"{address}#filter=constructor&sort=%&page=99")
    page.wait_for_selector(".cases")
    assert len(listed(page)) == 6


def test_metadata_splits_the_accuracy_and_is_on_the_cases_page(open_report, printed, sites_run):
    page = open_report(sites_run)
    page.get_by_text("By site").click()

    by_site = page.get_by_role("table", name="Accuracy by site")
    groups = sites_run.accuracy_by("site")
    assert texts(by_site, "tbody th") == ["Leeds 1 case", "New York 1 case"]
    assert texts(by_site, "td:nth-child(2) b") == [f"{group.correct.value:.1%}" for group in groups]
    assert page.get_by_text("By specialty").is_visible()
    assert texts(open_report(sites_run, "a"), ".metadata :is(dt, dd)") == ["site", "New York"]
    assert "site  New York" in printed(sites_run, "a")


def test_a_corrected_reference_is_told(open_report, printed, sites_run, tmp_path):
    run = load_run(shutil.copytree(sites_run.path, tmp_path / "run"))
    run.rescore(references={"a": "Kidney stone"})
    page, told = open_report(run), "from 'Alport syndrome' to 'Kidney stone'"

    assert "The reference of 1 case was corrected after the run." in page.inner_text("#overview .warning")
    page.get_by_role("link", name="See which").click()
    page.wait_for_selector("input[value='reference corrected']:checked")
    assert listed(page) == ["a"]
    assert told in open_report(run, "a").inner_text("#case .warning")
    assert told in printed(run, "a")


def test_an_interval_is_the_one_that_compare_gives(open_report, ward_run, tmp_path):
    arm = compare(ward_run, shutil.copytree(ward_run.path, tmp_path / "copy")).arms[0]
    value, (low, high) = arm.clinfescore.value, arm.clinfescore.ci

    assert (
        texts(open_report(ward_run), ".figure")[-1] == f"Mean ClinFEScore{value:.3f}{low:.3f} to {high:.3f}"
    )
