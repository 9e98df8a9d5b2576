"""Whole runs, in which a scripted model searches, opens what it found, and cites it."""

import re

from model_server import agreeable, opinion
from search_server import Paper, Sent, only_loopback, running_site  # noqa: F401

from expert_router import Case
from expert_router.tools.literature.pubmed import PubMed

TITLE = "Zanzibar fever presenting as cramps in a lighthouse keeper"
PAPERS = [
    Paper("31000900", TITLE, doi="10.1000/zf.9"),
    Paper("1", "Salt wasting", pmcid="PMC1", body="<p>FULLTEXT</p>"),
]


def reading(tool):
    def respond(request):
        if request.role == "chair":
            return agreeable(request)
        steps = request.prompt.count("Your call of")
        found = re.findall(r"\[((?:pmid|web)-\w+)\]", request.prompt)
        if steps == 0:
            return {"tool_calls": [{"name": f"{tool}_search", "arguments": {"query": "cramps"}}]}
        if steps == 1 and found:
            return {"tool_calls": [{"name": f"{tool}_open", "arguments": {"id": name}} for name in found]}
        return opinion(hypotheses=[{"name": "Gitelman syndrome", "probability": 0.6, "sources": found}])

    return respond


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_cache_gives_no_case_its_own_article_and_holds_no_key(panel, server, site, tmp_path, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "sesame-123")
    monkeypatch.setattr(PubMed, "ADDRESS", site.url)
    site.papers, server.respond = PAPERS, reading("literature")
    router = panel(strategy="single", tools=["literature"])

    def run(name, article):
        server.requests.clear()
        case = Case(id=name, stages=[f"Cramps in bed {name}."], article=article)
        [result] = router.run([case], tmp_path / name, cache=tmp_path / "cache", progress=False).results
        return result, [cited.id for cited in result.stages[0].opinions[0].hypotheses[0].citations]

    other, cited = run("a", None)
    assert (cited, other.withheld) == (["pmid-31000900", "pmid-1"], {})
    own, cited = run("b", "https://doi.org/10.1000/zf.9")
    assert (cited, own.withheld) == (["pmid-1"], {"pmid-31000900": "own article"})
    prompts = "".join(request.prompt for request in server.requests)
    assert "FULLTEXT" in prompts and not re.search("Zanzibar|31000900|zf.9|sesame", prompts)
    assert site.requests[0].fields["api_key"] == "sesame-123" and b"sesame" not in stored(tmp_path)


def test_a_page_that_fails_does_not_fail_the_case_and_no_password_is_stored(panel, server, site, tmp_path):
    site.lists(*({"url": f"{site.url}/{name}", "title": name} for name in ("good", "gone")))
    site.pages = {"/good": "<p>PAGETEXT", "/gone": Sent(status=410)}
    server.respond = reading("web")
    tools = [f"web={site.url.replace('//', '//me:sesame@')}", "web.rate=1000"]
    run = panel(strategy="single", tools=tools).run(
        [Case(id="a", stages=["Cramps."])], tmp_path, progress=False
    )
    [result] = run.results
    _, good, gone = result.stages[0].opinions[0].tool_calls
    assert result.status == "ok" and "PAGETEXT" in good.output and "HTTP 410" in gone.error
    assert "Authorization" in site.requests[0].headers and b"sesame" not in stored(tmp_path)
