import asyncio
import gzip
import json
import logging
import random
import re
from itertools import pairwise

import pytest
from search_server import Caller, Paper, Sent, only_loopback, running_site  # noqa: F401

from expert_router import InputError
from expert_router.core.opinion import Citation
from expert_router.tools.literature import literature_tools
from expert_router.tools.literature.pubmed import PubMed
from expert_router.tools.online import fetching
from expert_router.tools.online.pages import PAGE_CHARACTERS, pages_of, places_of
from expert_router.tools.tool import ToolError

BOTH = pytest.mark.parametrize("service", ["pubmed", "europepmc"])
TITLE = "Zanzibar fever presenting as cramps in a lighthouse keeper"
OWN = Paper("900", TITLE, pmcid="PMC900", doi="10.1000/zf.9", pii="S0000-1111(21)00012-X", body="<p>Own.</p>")


def tools(site, service="pubmed", **options):
    return literature_tools({"": service, "address": site.url, "rate": "1000", **options}, None)


def ids(output):
    return [citation.id for citation in output.found]


@BOTH
def test_results_come_in_pages_in_the_order_of_the_service(site, service):
    site.papers = [Paper(str(n), f"Paper {n} " + "long " * 99, "cramps " * 500) for n in range(1, 20)]
    use = Caller(tools(site, service))
    third, first, second, fourth = (use("search", query="cramps", page=page) for page in (3, 1, 2, 4))
    assert ids(first) + ids(second) + ids(third) == [f"pmid-{n}" for n in range(1, 20)]
    assert "[pmid-1] Paper 1" in first.text and "J Made Up 2021; Case Reports\n" in first.text
    assert "page=3" in second.text and "page=" not in third.text
    assert fourth.text == "No more results."
    assert "Try fewer" in use("search", query="nothing").text


@BOTH
def test_an_article_is_read_in_pages_and_searched(site, service):
    lines = "".join(f"<p>Line {n} of the <italic>long</italic> story.</p>" for n in range(300))
    table = "<table><tr><td><p>Platelets</p></td><td>40 × 10<sup>9</sup></td></tr></table>"
    body = f"<sec><title>Findings</title>{lines}{table}</sec>"
    site.papers = [Paper("1", "Open", pmcid="PMC1", body=body), Paper("2", "Closed", pmcid="PMC2")]
    searcher = Caller(tools(site, service))
    searcher("search", query="cramps")
    use = Caller(tools(site, service), found=searcher.found)  # As after a search that came from the cache.

    pages = [use("open", id="pmid-1", page=page).text for page in (1, 2, 3)]
    asked = len(site.requests)
    assert "A patient had cramps.\n# Findings\nLine 0 of the long story." in pages[0]
    assert re.findall(r"Line (\d+)", "".join(pages)) == [str(n) for n in range(300)]
    assert pages[2].endswith("Platelets | 40 × 10^9")
    found = use("find", id="1", phrase="PLATELETS").text
    assert "Page 3: " in found and "Line 299" in found
    assert "not in it" in use("find", id="PMID: 1", phrase="cited paper").text
    with pytest.raises(ToolError, match="ends at page 3"):
        use("open", id="pmid-1", page=4)
    assert len(site.requests) == asked
    assert "not open access" in use("open", id="pmid-2").text


@BOTH
def test_the_abstract_is_given_while_the_full_text_fails(site, service):
    site.papers = [Paper("1", "Open", pmcid="PMC1", body="<p>All of it.</p>")]
    use = Caller(tools(site, service))
    use("search", query="cramps")
    site.next = [Sent(status=503)] * 3
    assert "cramps.\n(Its full text could not be fetched.)" in use("open", id="pmid-1").text
    assert "All of it." in use("open", id="pmid-1").text


def test_only_its_own_results_are_opened_and_the_cache_key_knows(site):
    site.papers = [Paper("1", "Open")]
    use = Caller(tools(site), found={"usmle-1": Citation(id="usmle-1", title="Gout", address=site.url)})
    for name in ("pmid-1", "usmle-1", site.url):
        with pytest.raises(ToolError, match="Search first"):
            use("open", id=name)
    assert site.requests == []
    before = use.key("open", id="pmid-1")
    use("search", query="cramps")
    other_case = Caller(tools(site), "1", use.found)
    assert len({before, use.key("open", id="pmid-1"), other_case.key("open", id="pmid-1")}) == 3
    assert use.key("search", query="a") != other_case.key("search", query="a")


@BOTH
@pytest.mark.parametrize("article", ["900", "PMC900", "https://publisher.example/doi/10.1000/ZF.9/full"])
def test_the_own_article_and_what_repeats_it_are_withheld(site, service, article):
    citing = Paper("3", "A review", pmcid="PMC3", body=f"<p>Kept.</p><p>See {TITLE}.</p>")
    site.papers = [OWN, Paper("1", "Erratum", corrects="900"), Paper("2", f"Reply to: {TITLE}"), citing]
    shared = tools(site, service)
    other_case, use = Caller(shared), Caller(shared, article)
    assert len(ids(other_case("search", query="cramps"))) == 4
    assert "Own." in other_case("open", id="pmid-900").text

    output = use("search", query="cramps")
    assert (ids(output), output.withheld) == (["pmid-3"], ("pmid-1", "pmid-2", "pmid-900"))
    assert use("search", query="Zanzibar").text == use("search", query="nothing").text
    use.found |= other_case.found
    opened, found = use("open", id="pmid-900"), use("find", id="pmid-900", phrase="own")
    assert opened.withheld == found.withheld == ("pmid-900",) and not opened.found
    review = use("open", id="pmid-3")
    assert "Kept." in review.text
    assert not any("Zanzibar" in each.text for each in (output, opened, found, review))


def test_a_publishers_address_without_a_doi_is_known_by_its_item_number(site):
    site.papers = [OWN]
    use = Caller(tools(site), "https://www.sciencedirect.com/science/article/pii/S000011112100012X")
    assert use("search", query="cramps").withheld == ("pmid-900",)


def test_a_failed_look_up_fails_the_search_without_naming_the_article(site, caplog):
    site.papers, site.next = [OWN], ["<eSearchResult><ERROR>Cannot run 900[pmid]</ERROR></eSearchResult>"]
    with pytest.raises(ToolError) as raised:
        Caller(tools(site), "900")("search", query="cramps")
    assert "900" not in str(raised.value)
    assert ids(Caller(tools(site), "77")("search", query="cramps")) == ["pmid-900"]
    assert "could not find a case's article, 77" in caplog.text


def test_a_book_chapter_and_unknown_words_are_told(site):
    site.next = [
        "<eSearchResult><Count>1234</Count><IdList><Id>5</Id></IdList>"
        "<ErrorList><PhraseNotFound>crmaps</PhraseNotFound></ErrorList></eSearchResult>",
        "<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Handbook</BookTitle>"
        "<PubDate><Year>1993</Year></PubDate></Book><ArticleTitle>On <i>cramps</i></ArticleTitle><Abstract>"
        "<AbstractText>Common.</AbstractText></Abstract></BookDocument></PubmedBookArticle></PubmedArticleSet>",
    ]
    text = Caller(tools(site))("search", query="crmaps").text
    assert "about 1,200 results" in text and "does not know: crmaps" in text
    assert "[pmid-5] On cramps\nHandbook 1993\nCommon." in text


BOMB = gzip.compress(b" " * (fetching.MAX_BYTES + 1), 1)
GZIP = {"Content-Encoding": "gzip"}
FAULTS = {
    "an error in XML": (
        "pubmed",
        ["<eSearchResult><ERROR>Backend failed</ERROR></eSearchResult>"],
        "Backend",
    ),
    "an error in JSON": ("europepmc", ['{"errCode": 404, "errMsg": "Bad query"}'], "Bad query"),
    "not XML": ("pubmed", ["<html><p>Down"], "cannot be read"),
    "no results in JSON": ("europepmc", ['{"version": "6.9"}'], "cannot be read"),
    "deep JSON": ("europepmc", ["[" * 100_000], "cannot be read"),
    "always busy": ("pubmed", [Sent(status=429, headers={"Retry-After": "nan"})] * 3, "busy .* 3 tries"),
    "a long wait": ("pubmed", [Sent(status=429, headers={"Retry-After": "300"})], "no requests for 300"),
    "a far date": ("pubmed", [Sent(status=503, headers={"Retry-After": "1 Jan 2999 00:00 GMT"})], "for 600"),
    "a refusal": ("pubmed", [Sent(status=400)], "refused .HTTP 400"),
    "a redirect": ("pubmed", [Sent(status=307, headers={"Location": "/elsewhere"})], "not followed"),
    "too large": ("pubmed", [Sent(b" " * (fetching.MAX_BYTES + 1))], "over 10 MiB"),
    "too large unpacked": ("pubmed", [Sent(BOMB, headers=GZIP)], "over 10 MiB"),
    "cut short": ("pubmed", [Sent(BOMB[:50], headers=GZIP)], "cannot be unpacked"),
}


@pytest.mark.parametrize(("service", "answers", "told"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_told_after_a_bounded_number_of_requests(site, service, answers, told):
    site.next = list(answers)
    with pytest.raises(ToolError, match=told):
        Caller(tools(site, service))("search", query="cramps")
    assert len(site.requests) == len(answers)


def test_a_dripping_answer_meets_the_deadline(site, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.2)
    site.next = [Sent(drips=True)]
    with pytest.raises(ToolError, match="did not answer within"):
        Caller(tools(site))("search", query="cramps")


def test_passing_faults_are_tried_again_no_sooner_than_asked(site):
    packed = Sent(gzip.compress(json.dumps({"hitCount": 0}).encode()), headers=GZIP)
    site.next = [Sent(status=429, headers={"Retry-After": "0.2"}), Sent(status=502), packed]
    assert "No results" in Caller(tools(site, "europepmc"))("search", query="cramps").text
    assert site.requests[1].at - site.requests[0].at >= 0.2


def test_entities_are_not_expanded(site, tmp_path):
    (private := tmp_path / "private.txt").write_text("PRIVATE")
    entities = f'<!ENTITY a SYSTEM "{private.as_uri()}"><!ENTITY b "GROWN">'
    site.next = [
        "<eSearchResult><Count>1</Count><IdList><Id>1</Id></IdList></eSearchResult>",
        f'<!DOCTYPE x SYSTEM "{site.url}/dtd" [{entities}]>'
        f"<PubmedArticleSet>{Paper('1', 'Salt &a;&b;&amp; cramps').xml}</PubmedArticleSet>",
    ]
    assert "[pmid-1] Salt & cramps\n" in Caller(tools(site))("search", query="cramps").text
    assert len(site.requests) == 2


def test_separate_panels_share_one_pace_of_three_a_second(site):
    async def together():
        callers = [Caller(literature_tools({"address": site.url}, None)) for _ in range(4)]
        started = asyncio.get_running_loop().time()
        await asyncio.gather(*(use.call("search", query="cramps") for use in callers))
        return started

    started = asyncio.run(together())
    assert len(site.requests) == 4
    assert all(asked.at - started >= n / 3 for n, asked in enumerate(site.requests))


def test_the_key_goes_only_to_ncbi_and_is_never_repeated(site, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("NCBI_API_KEY", "sesame-123")
    monkeypatch.setenv("NCBI_EMAIL", "me@example.org")
    Caller(tools(site))("search", query="cramps")
    assert site.requests[0].fields["tool"] == "expert-router"
    assert "sesame" not in str(site.requests) and "me@" not in str(site.requests)

    monkeypatch.setattr(PubMed, "ADDRESS", site.url)
    use = Caller(literature_tools({"rate": "10"}, None))
    site.next = [Sent('{"api-key": "sesame-123"}', 400), "<r><ERROR>Bad key sesame-123</ERROR></r>"]
    for told in ("refused the credentials", r"Bad key \[hidden\]"):
        with pytest.raises(ToolError, match=told):
            use("search", query="cramps")
    asked = site.requests[-1]
    assert (asked.fields["api_key"], asked.fields["email"]) == ("sesame-123", "me@example.org")
    assert "sesame" not in asked.target + caplog.text + repr(use.tools) and "cramps" not in caplog.text


def test_a_service_is_reached_through_the_users_proxy(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    Caller(tools(site, address="http://mirror.test"))("search", query="cramps")
    Caller(tools(site))("search", query="cramps")
    assert [asked.target for asked in site.requests] == ["http://mirror.test/esearch.fcgi", "/esearch.fcgi"]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"": "scopus"}, "pubmed or europepmc"),
        ({"adress": "x"}, "no option 'adress'"),
        ({"address": "mirror.test"}, "should be an address"),
        ({"address": "http://me:12/sesame@mirror.test"}, "should be an address"),
        ({"rate": "fast"}, "a number"),
        ({"rate": "4"}, "at most 3"),
    ],
)
def test_bad_options_are_refused(options, told):
    with pytest.raises(InputError, match=told) as raised:
        literature_tools(options, None)
    assert "sesame" not in str(raised.value)


def test_pages_lose_nothing_and_find_names_the_page_on_which_a_phrase_starts():
    chance = random.Random(3)
    for _ in range(100):
        words = chance.choices(["İx ", "end. ", "line\n", "w" * 900], [30, 9, 3, chance.random()], k=3000)
        words.insert(at := chance.randrange(3000), "Crohn’s\nDisease")
        pages = pages_of(text := "".join(words))
        assert "".join(pages) == text and max(map(len, pages)) <= PAGE_CHARACTERS
        [place], [number] = places_of("crohn's  disease", text, 6)
        ends = [len("".join(pages[:count])) for count in range(len(pages) + 1)]
        start, end = list(pairwise(ends))[number - 1]
        assert start <= len("".join(words[:at])) < end and "Crohn’s Disease" in place.passage
