from urllib.parse import quote

import pytest
from model_server import ModelServer
from report_runs import CASES, scripted

from expert_router import ExpertRouter, show_case, write_report


@pytest.fixture(scope="session")
def ward_run(tmp_path_factory):
    """A model's run with a right, a wrong, a mixed, a failed, an unreferenced and a hostile case."""
    with ModelServer() as server:
        server.respond = scripted
        router = ExpertRouter("openai/scripted", api_base=server.url)
        return router.run(CASES, tmp_path_factory.mktemp("runs") / "ward", progress=False)


@pytest.fixture
def printed(capsys, monkeypatch):
    def show(run, case_id, **options):
        monkeypatch.setenv("COLUMNS", "400")
        show_case(run, case_id, **options)
        return capsys.readouterr().out

    return show


@pytest.fixture
def open_report(browser):
    """Opens a run's report. Any script error, complaint of the browser or other request fails the test."""
    context, problems = browser.new_context(offline=True), []

    def open_page(run, case=None, width=1280, **options):
        address = write_report(run, **options).as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
        page.goto(f"{address}#case={quote(case, safe='')}" if case else address)
        page.wait_for_selector("#case .timeline" if case else "#overview h1")
        return page

    yield open_page
    context.close()
    assert problems == []
