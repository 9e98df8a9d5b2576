"""A study's page, in a real browser."""

from itertools import combinations

import pytest
from model_server import ModelServer
from ward_study import GRID, HOSTILE, named_arms, respond, write_study

from expert_router import run_study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    arms = named_arms(HOSTILE).replace("top_k", 'strategy = "fixed"\ntop_k')
    with ModelServer() as server:
        server.respond = respond
        return run_study(
            write_study(folder, server, GRID + arms, 'cases = "north.csv"'), folder / "out", progress=False
        )


@pytest.fixture
def page(browser, study):
    problems = []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith(study.path.as_uri()) or problems.append(request.url),
        )
        page.goto((study.path / "index.html").as_uri())
        page.wait_for_selector("[role=status]:has-text('They differ')")
        yield page
    assert problems == []


def boxes(scope, selector):
    return scope.locator(selector).evaluate_all(
        "all => all.map(n => n.getBBox()).map(({x, y, width, height}) => ({x, y, width, height}))"
    )


def meet(one, other):
    return all(
        one[start] + 1 < other[start] + other[size] and other[start] + 1 < one[start] + one[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_quality_is_plotted_against_calls_by_model_with_curves_over_k(page):
    plot = page.locator("figure").first
    point = {
        name: plot.locator(f"a:has(title:text-matches('^{name}:')) circle").bounding_box()
        for name in ("large single", "large sparse k=3", "small single")
    }

    assert page.locator("#plots .legend span").all_text_contents() == ["large", "small"]
    assert [plot.locator(f"a.model-{n}").count() for n in (0, 1)] == [10, 6]
    assert [plot.locator(f"polyline.model-{n}").count() for n in (0, 1)] == [3, 2]
    assert point["large single"]["x"] == point["small single"]["x"] < point["large sparse k=3"]["x"]
    assert point["large sparse k=3"]["y"] < point["large single"]["y"] < point["small single"]["y"]
    labels = boxes(plot, ".label")
    assert len(labels) == 16
    assert [pair for pair in combinations(labels + boxes(plot, "circle"), 2) if meet(*pair)] == []


def test_an_arm_leads_to_its_report(page):
    page.locator("#runs").get_by_role("link", name="small sparse k=1").click()

    assert page.inner_text("#overview h1") == "small-sparse-k1"


def test_the_cases_where_two_arms_differ_lead_to_their_reports_and_back(page):
    page.locator("#runs li:has-text('small single')").get_by_role("link", name="0 gained, 2 lost").click()
    page.wait_for_selector("[role=status]:has-text('on 2 of 4')")
    assert page.locator(".differing b").all_text_contents() == ["north1", "north2"]

    page.get_by_label("One arm").select_option("large sparse k=3")
    page.wait_for_selector("[role=status]:has-text('on 3 of 4')")
    page.locator(".differing").get_by_role("link", name="Gout").last.click()
    page.wait_for_selector("#case h1:text-is('north3')")
    assert "/small-single/" in page.url
    page.go_back()
    page.wait_for_selector("[role=status]:has-text('on 3 of 4')")


def test_names_stay_text(page):
    page.get_by_label("The other").select_option(label=HOSTILE[2])
    page.wait_for_selector(".differing thead th:has-text('onerror')")

    assert {*HOSTILE} <= {*page.locator("#runs a").all_text_contents()}
    assert page.locator("img").count() == 0


def test_a_narrow_screen_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 320, "height": 700})

    assert page.evaluate("document.documentElement.scrollWidth") == 320
