"""Tool calls, citations and what was withheld, in the terminal and on the page."""

import base64
import zlib

import pytest
from langchain_core.tools import tool
from model_server import ModelServer, agreeable, calling, opinion

from expert_router import Case, ExpertRouter, Result, load_run
from expert_router.protocols import Citation

HOSTILE = "<img src=x onerror=alert(1)> [red]SHELFMARK"


@tool
def shelf(query: str) -> str:
    """Look on the shelf."""
    return HOSTILE


def respond(request):
    if request.role == "chair":
        return agreeable(request)
    if not request.tool_results:
        lookup = ("knowledge_findings", {"disease": "Gitelman syndrome"})
        return calling(lookup, ("shelf", {"query": "QUERYMARK"}), ("shelf", {"WRONGMARK": 1}))
    cites = opinion("Gitelman syndrome", "Bartter syndrome")
    cites["hypotheses"][0]["sources"] = ["MONDO:0009904"]
    return cites


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Its result is given a hostile citation and withheld entries, as a user's library could."""
    folder, case = tmp_path_factory.mktemp("tools"), Case(id="k", reference="Gout", stages=["Salt craving."])
    with ModelServer() as server:
        server.respond = respond
        router = ExpertRouter("openai/scripted", api_base=server.url, top_k=2, tools=["knowledge", shelf])
        data = router.run([case], folder, progress=False).results[0].model_dump()
    hostile = Citation(id="doc-1", title="<b>Notes</b>", address="javascript:alert(1)")
    data["stages"][0]["opinions"][0]["hypotheses"][1]["citations"] = [hostile]
    data["withheld"] = {"usmle-1": "twin", "usmle-2": "twin", "PMID:7": "own article"}
    (folder / "results.jsonl").write_text(Result(**data).model_dump_json() + "\n")
    load_run(folder).rescore()
    return load_run(folder)


def test_the_terminal_shows_them(run, printed):
    short, full = (" ".join(printed(run, "k", prompts=prompts).split()) for prompts in (False, True))

    assert "withheld (twin) usmle-1, usmle-2" in short
    assert "cites MONDO:0009904 Gitelman syndrome https://" in short
    assert f'shelf {{"query": "QUERYMARK"}}: answered {HOSTILE}' in short
    assert short.count("spent 2 calls") == 2
    assert "Polydipsia" in full and "Polydipsia" not in short
    assert 'Calls shelf with {"query": "QUERYMARK"}' in full


def test_the_page_shows_them_as_text_and_links_only_web_addresses(run, open_report):
    page = open_report(run, "k")
    card = page.locator(".opinion").first

    assert card.locator(".tool-calls .note").all_inner_texts() == [
        "knowledge_findings 1 found",
        "shelf answered",
        "shelf failed",
    ]
    assert HOSTILE in card.locator(".tool-calls pre").all_text_contents()
    assert card.locator(".citations li").all_inner_texts()[1] == "doc-1 <b>Notes</b>"
    assert [a.get_attribute("href")[:8] for a in card.locator(".citations a").all()] == ["https://"]
    assert "usmle-1, usmle-2" in page.locator(".withheld").text_content()
    totals = open_report(run).locator("#overview .totals").first.inner_text()
    assert "6 (2 failed, 2 from the cache)" in totals
    assert "3 from 1 case (own article 1, twin 2)" in totals


def test_a_page_for_sharing_holds_no_arguments_or_outputs(run, open_report):
    page = open_report(run, "k", prompts=False)
    data = zlib.decompress(base64.b64decode(page.locator("#packed-0").text_content())).decode()

    assert "knowledge_findings" in data
    assert not [mark for mark in ("QUERYMARK", "SHELFMARK", "WRONGMARK", "Polydipsia") if mark in data]
