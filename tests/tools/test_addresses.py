"""The rules about addresses and articles. They are pure: any use of a socket fails the test."""

import random
import socket
from ipaddress import IPv4Address, ip_network

import pytest

from expert_router.core.articles import article_keys, names_article
from expert_router.tools.online.addresses import is_public, may_open

CONFIGURED = "http://127.0.0.1:8888"
PRIVATE = (
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3"
)


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    for name in ("socket", "getaddrinfo", "gethostbyname"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the rule used the network"))


def test_only_public_web_addresses_and_the_configured_one_may_be_opened():
    allowed = """https://example.org/a?b#c http://EXAMPLE.org.:8080 https://münchen.example/ http://93.184.215.14
        http://[2606:4700::1111]/ http://[64:ff9b::808:808]/ https://3m.example http://127.0.0.1:8888/page"""
    refused = """http://localhost:8888 http://127.0.0.1:8889 https://127.0.0.1:8888 http://127.0.0.1 http://[::1]
        http://a.localhost. http://printer.local http://db.internal http://intranet http://[::] http://0
        http://[fe80::1] http://[fd00::1] http://[fec0::1] http://[ff02::1] http://[2606:4700::1%25eth0]
        http://127。0。0。1 http://%31%32%37.0.0.1 http://127.0.0.1. http://example.org@127.0.0.1:8888
        http://user:secret@example.org http://example.org:0 http://example.org:99999 http://[::1 http://
        file:///notes.txt ftp://example.org javascript:alert(1) //example.org example.org"""
    assert [address for address in allowed.split() if not may_open(address, CONFIGURED)] == []
    assert [address for address in refused.split() if may_open(address, CONFIGURED)] == []
    assert may_open("https://Search.internal:443/x", "https://search.internal/searx")


def test_no_spelling_of_a_private_number_passes():
    chance = random.Random(1)
    for network in list(map(ip_network, PRIVATE.split())) * 20:
        ip = IPv4Address(network[chance.randrange(network.num_addresses)])
        (a, b, c, d), halves = ip.packed, f"{int(ip) >> 16:x}:{int(ip) & 0xFFFF:x}"
        in_six = [f"::ffff:{ip}", f"::ffff:{halves}", f"::{ip}", f"64:ff9b::{halves}", f"2002:{halves}::1"]
        odd = [int(ip), hex(int(ip)), f"0{a:o}.0{b:o}.0{c:o}.0{d:o}", f"{a}.{b}.{c * 256 + d}", f"{a}.{b:#x}"]
        hosts = [ip, *odd, *(f"[{number}]" for number in in_six)]
        assert [host for host in hosts if may_open(f"http://{host}/", CONFIGURED)] == []
        assert not any(map(is_public, [str(ip), *in_six]))


ARTICLES = [
    """31000001 PMID:31000001 https://pubmed.ncbi.nlm.nih.gov/31000001/?from=x pubmed.gov/31000001
    http://www.ncbi.nlm.nih.gov/pubmed/31000001 https://europepmc.org/abstract/MED/31000001
    https://www.ncbi.nlm.nih.gov/pmc/articles/pmid/31000001""",
    """PMC31000001 https://pmc.ncbi.nlm.nih.gov/articles/PMC31000001/pdf/main.pdf
    https://europepmc.org/article/PMC/31000001 https://europepmc.org/articles/pmc31000001?pdf=render""",
    """10.1000/Made.12 doi:10.1000/made.12 https://doi.org/10.1000%2Fmade.12 https://a.example/doi/10.1000/made.12/full
    https://a.example/pdf/10.1000/made.12.pdf https://a.example/article?id=10.1000/made.12&type=printable
    https://a.example/content/10.1000/made.12v2.full-text https://a.example/10.1000/made.12/tables/1""",
    "10.1000/made.123",
    "10.1000/brain/aw1 https://a.example/doi/10.1000/brain/aw1/abstract",
    "10.1000/brain/aw2",
    "10.1038/s41000-021-1 https://www.nature.com/articles/s41000-021-1.pdf",
    "S0000-1111(21)00012-X https://www.sciencedirect.com/science/article/abs/pii/S000011112100012X",
    "https://www.a.example/case/?b=2&a=1#top http://a.example/case?a=1&b=2&utm_source=x",
    "https://a.example/case?a=2&b=2",
    "https://a.example/31000001",
]


def same_article(one, other):
    return not article_keys(one).isdisjoint(article_keys(other))


def test_an_article_is_the_same_however_it_is_written_and_no_other_is():
    names = [(group, name) for group, written in enumerate(ARTICLES) for name in written.split()]
    wrong = [(one, other) for a, one in names for b, other in names if same_article(one, other) != (a == b)]
    assert wrong == []


def test_prose_and_noise_name_no_article():
    assert not same_article("", "") and not names_article("See 10.1000/made.12 for the whole story.")
    chance, pieces = random.Random(2), [*"/:@[]%?#. 0é\0", "http://", "10.1000/", "pmc", "xn--", "\u2100"]
    for _ in range(2000):
        noise = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert same_article(noise, noise) == bool(article_keys(noise))
        assert not may_open(noise, CONFIGURED)
