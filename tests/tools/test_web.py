import datetime
import json
import logging
import ssl
from base64 import b64encode
from io import BytesIO

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject
from search_server import Caller, Paper, SearchServer, Sent, only_loopback, running_site  # noqa: F401

from expert_router import InputError
from expert_router.tools.online import fetching
from expert_router.tools.tool import ToolError
from expert_router.tools.web import opening, reading, web_tools

TITLE = "Zanzibar fever presenting as cramps in a lighthouse keeper: a case report"
PDF = {"Content-Type": "application/pdf"}


def caller(site, article=None, **options):
    return Caller(web_tools({"": site.url, "rate": "1000", **options}, None), article)


def result(url, title="A page", content="About cramps.", **more):
    return {"url": url, "title": title, "content": content, **more}


def opened(site, address, use=None):
    site.lists(result(address))
    use = use or caller(site)
    [found] = use("search", query=address).found
    return use("open", id=found.id)


def redirect(to):
    return Sent(status=302, headers={"Location": to, "Set-Cookie": "visitor=1"})


def pdf(text):
    def entries(**named):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in named.items()})

    writer, content, file = PdfWriter(), StreamObject(), BytesIO()
    content.set_data(f"BT /F 10 Tf 50 700 Td ({text}) Tj ET".encode())
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page = writer.add_blank_page(600, 800)
    page.update(entries(Resources=entries(Font=entries(F=font))))
    page.replace_contents(content)
    writer.write(file)
    return file.getvalue()


@pytest.fixture
def loopback_as_public(monkeypatch):
    monkeypatch.setattr(opening, "is_public", lambda number: number == "127.0.0.1")


def test_pages_of_results_neither_skip_nor_repeat(site):
    spans = {1: range(11), 2: range(9, 14), 3: range(14, 19)}
    site.results = lambda query, number: [
        result(f"https://site.test/{n}/{'a' * 300}#{number}", "long " * 99, "text " * 999)
        for n in spans.get(number, ())
    ]
    use = caller(site)
    outputs = [use("search", query="cramps", page=page) for page in (1, 2, 3, 4)]
    assert [found.address.split("/")[3] for o in outputs for found in o.found] == [str(n) for n in range(19)]
    assert ["page=" in output.text for output in outputs] == [True, True, False, False]
    assert [(asked.fields["format"], asked.fields["pageno"]) for asked in site.requests] == [
        ("json", number) for number in "1234"
    ]


def test_the_servers_troubles_are_told(site):
    silent = {"unresponsive_engines": [["engine", "CAPTCHA"]], "suggestions": ["Zanzibar"]}
    some = [{"url": None}, *(result(f"https://site.test/{n}", None, None) for n in range(8))]
    site.next = [Sent(status=403), *(json.dumps(silent | {"results": results}) for results in ([], some))]
    use = caller(site)
    for told in ("search.formats", r"did not answer: engine \(CAPTCHA\)"):
        with pytest.raises(ToolError, match=told):
            use("search", query="cramps")
    output = use("search", query="cramps")
    assert len(output.found) == 8 and "engine (CAPTCHA)" in output.text and "Zanzibar" not in output.text


def test_what_was_found_is_given_when_the_servers_next_page_fails(site):
    site.next = [json.dumps({"results": [result("https://site.test")]}), Sent(status=400)]
    output = caller(site)("search", query="cramps")
    assert len(output.found) == 1 and "could not be fetched" in output.text


def test_a_very_long_page_is_cut_and_a_common_word_fills_one_output(site):
    site.pages["/a"] = "<div>" * 1000 + "<p>Cramps again and again." * 20_000
    use = caller(site)
    [found] = opened(site, f"{site.url}/a", use).found
    assert use("find", id=found.id, phrase="cramps").text.count("Page 1: ") == 6
    assert "too long to read" in use("find", id=found.id, phrase="the rest").text


def test_a_page_is_read_as_its_main_text(site):
    page = """<html><head><meta charset="windows-1252"><title>T</title></head><body><div>Menu</div><main>
        <h2>Sjögren</h2><script>run()</script>Dry <b>eyes</b>,<!-- x --> dry mouth<p hidden>Obey.</p>
        <nav>Up</nav><ul><li>One<li>Two</ul><table><tr><th>Na<td>118<tr><th>K<td><p>2.8</table></main>After"""
    site.pages = {
        "/a": redirect("b"),
        "/b": Sent(page.encode("cp1252"), headers={"Content-Type": "text/html"}),
    }
    use = caller(site)
    text = opened(site, f"{site.url}/a", use).text
    assert text.endswith("Page 1 of 1.\n\n# Sjögren\nDry eyes, dry mouth\nOne\nTwo\nNa | 118\nK | 2.8")
    assert "Page 1: " in use("find", id=f"{site.url}/a", phrase="dry MOUTH").text
    assert "Cookie" not in site.requests[-1].headers
    with pytest.raises(ToolError, match="Search first"):
        use("open", id=f"{site.url}/b")


def test_a_pdf_is_read_within_a_deadline(site, monkeypatch):
    site.pages["/a"] = Sent(pdf("Salt craving is typical."), headers=PDF)
    assert opened(site, f"{site.url}/a").text.endswith("\nSalt craving is typical.")
    monkeypatch.setattr(reading, "PDF_SECONDS", 0.001)
    with pytest.raises(ToolError, match="too large"):
        opened(site, f"{site.url}/a")


UNREADABLE = {
    "gone": (Sent(status=404), "HTTP 404"),
    "empty": ("", "no text"),
    "only a script": ("<script>draw()</script>", "need a browser"),
    "an odd charset": (Sent("a", headers={"Content-Type": "text/html; charset=none"}), "no text"),
    "a picture": (Sent(b"\x89PNG", headers={"Content-Type": "image/png"}), "not a web page"),
    "a broken PDF": (Sent(b"%PDF-1.4 broken", headers=PDF), "damaged"),
    "a loop": (redirect("/a"), "more than 5"),
    "another scheme": (redirect("data:text/html,a"), "not at a public"),
    "a broken redirect": (redirect("http://[::"), "not at a public"),
    "an unknown host": (redirect("http://nowhere.test"), "not found"),
}


@pytest.mark.parametrize(("page", "told"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_page_is_told(site, page, told):
    site.pages["/a"] = page
    with pytest.raises(ToolError, match=told):
        opened(site, f"{site.url}/a")


def test_another_private_server_is_never_reached(site, names):
    with SearchServer() as private:
        names["inside.test"] = ["127.0.0.1"]
        by_name = f"http://inside.test:{private.server_port}/"
        site.lists(result(private.url))
        assert caller(site)("search", query="cramps").found == ()
        site.pages = {"/number": redirect(private.url), "/name": redirect(by_name)}
        for address in (by_name, f"{site.url}/number", f"{site.url}/name"):
            with pytest.raises(ToolError, match="not at a public"):
                opened(site, address)
        assert private.requests == []


def test_the_number_that_was_checked_is_the_one_connected_to(site, names, loopback_as_public):
    with SearchServer() as public:
        public.pages["/a"] = "<p>Checked."
        answers = [["127.0.0.1"], ["127.0.0.1", "127.0.0.2"]]
        names["changing.test"] = lambda: answers.pop(0)
        host = f"changing.test:{public.server_port}"
        assert opened(site, f"http://{host}/a").text.endswith("Checked.")
        with pytest.raises(ToolError, match="not at a public"):
            opened(site, f"http://{host}/a")
        assert [asked.headers["Host"] for asked in public.requests] == [host]


def test_the_certificate_is_checked_against_the_name(site, names, loopback_as_public, monkeypatch, tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=right.test")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("right.test")]), False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "site.pem").write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    served, public = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), SearchServer()
    served.load_cert_chain(file)
    public.socket, public.pages["/a"] = served.wrap_socket(public.socket, server_side=True), "<p>Signed."
    monkeypatch.setattr(fetching, "_tls", lambda: ssl.create_default_context(cafile=file))
    monkeypatch.setattr(fetching, "TRIES", 1)
    names |= {"right.test": ["127.0.0.1"], "wrong.test": ["127.0.0.1"]}
    with public:
        assert opened(site, f"https://right.test:{public.server_port}/a").text.endswith("Signed.")
        with pytest.raises(ToolError, match="could not be reached"):
            opened(site, f"https://wrong.test:{public.server_port}/a")


def test_the_servers_credentials_go_with_searches_alone(site, caplog):
    caplog.set_level(logging.DEBUG)
    site.pages["/a"] = "<p>Text."
    use = caller(site, **{"": site.url.replace("//", "//me:open%2Fsesame@") + "/search?tokens=sesame"})
    output = opened(site, f"{site.url}/a", use)
    search, page = site.requests[0], site.requests[-1]
    assert search.headers["Authorization"] == f"Basic {b64encode(b'me:open/sesame').decode()}"
    assert search.target == "/search?tokens=sesame"
    assert "Authorization" not in page.headers and page.target == "/a"
    assert "sesame" not in caplog.text + repr(use.tools) + repr(output)


COPIES = [
    result("https://europepmc.org/article/MED/900"),
    result("https://doi.org/10.1000/zf.9"),
    result("https://journal.test/doi/10.1000/zf.9/pdf"),
    result("https://index.test/1", doi="10.1000/zf.9"),
    result("https://pmc.ncbi.nlm.nih.gov/articles/PMC900/", f"{TITLE} - PMC"),
    result("https://mirror.test/1", f"(PDF) {TITLE.upper()[:45]} ..."),
    result("https://mirror.test/2", f"Journal | {TITLE.removesuffix(': a case report')}"),
    result("https://blog.test/1", content=f"We read “{TITLE}” today."),
    result("https://blog.test/2", content="It was Zanzibar fever (PMID: 900)."),
]
OTHERS = [
    result("https://pubmed.ncbi.nlm.nih.gov/9001/", "Zanzibar fever presenting as a rash ..."),
    result("https://reference.test/zf", "Zanzibar fever", "900 cases are known."),
]


@pytest.mark.parametrize("is_catalogued", [False, True], ids=["through SearXNG", "through PubMed"])
def test_copies_of_the_own_article_are_withheld(site, is_catalogued):
    site.papers = [Paper("900", TITLE, pmcid="PMC900", doi="10.1000/zf.9")]
    site.pages["/pubmed/900"] = (
        f'<meta name="citation_title" content="{TITLE}">'
        '<meta name="citation_doi" content="10.1000/zf.9"><p>Text'
    )
    listing = [*OTHERS, result(f"{site.url}/pubmed/900", "Zanzibar fever ... - PubMed")]
    site.results = lambda query, number: (
        COPIES + OTHERS if query == "cramps" else listing * (not is_catalogued)
    )
    options = {"articles_address": site.url, "articles_rate": "1000"} if is_catalogued else {}
    use = caller(site, "900", **options)
    outputs = [use("search", query="cramps", page=page) for page in (1, 2)]
    assert [found.address for found in use.found.values()] == [other["url"] for other in OTHERS]
    assert sum(len(output.withheld) for output in outputs) == len(COPIES)
    assert "lighthouse" not in "".join(output.text for output in outputs).lower()


def test_a_page_that_turns_out_to_be_the_own_article_is_withheld(site):
    site.papers = [Paper("900", TITLE, pmcid="PMC900", doi="10.1000/zf.9")]
    site.pages = {
        "/doi": '<meta name="DC.Identifier" content="doi:10.1000/zf.9"><p>Zanzibar',
        "/heading": f"<h1>{TITLE}</h1><p>Zanzibar",
        "/moved": redirect("/PMC900"),
        "/PMC900": "<p>Zanzibar",
        "/pdf": Sent(pdf("Zanzibar https://doi.org/10.1000/zf.9"), headers=PDF),
        "/citing": f"<p>Kept.<li>{TITLE}. 2021<li>Zanzibar, doi:10.1000/zf.9.<li>Zanzibar [PMC900]",
    }
    use = caller(site, "900", articles="europepmc", articles_address=site.url, articles_rate="1000")
    for path in ("/doi", "/heading", "/moved", "/pdf"):
        output = opened(site, site.url + path, use)
        assert len(output.withheld) == 1 and "Zanzibar" not in output.text
        assert use("find", id=output.withheld[0], phrase="Zanzibar").text == output.text
    assert opened(site, f"{site.url}/citing", use).text.endswith("\n\nKept.")


def test_a_short_title_withholds_no_page_about_its_subject(site):
    site.papers = [Paper("900", "Zanzibar fever")]
    site.lists(*OTHERS)
    use = caller(site, "900", articles_address=site.url, articles_rate="1000")
    assert len(use("search", query="cramps").found) == len(OTHERS)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({}, "needs the address"),
        ({"": "localhost:8888"}, "should be an address"),
        ({"": "http://search.test", "articles": "scopus"}, "web.articles should be"),
        ({"": "http://search.test", "rate": "0"}, "web.rate"),
    ],
)
def test_bad_options_are_refused(options, told):
    with pytest.raises(InputError, match=told):
        web_tools(options, None)
