"""The identifiers in an address, DOI, PMID or PMCID, by which one article is told from another."""

import re
from itertools import takewhile
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_LONGEST = 2000
_PMID = re.compile(r"(?:pmid[: -]{0,2})?(\d{1,9})(?:\.0)?")
_PMID_IN_ADDRESS = re.compile(
    r"(?:pubmed[\w.-]{0,80}/|/med/|/pmid/|[?&](?:pmid|list_uids)=)(\d{1,9})(?![\w-]|\.\d)"
)
_PMCID = re.compile(r"(?<![a-z\d])pmc[/-]?(\d{1,9})(?![a-z\d])")
_DOI = re.compile(r"(?<![\w.])(10\.\d{4,9})/([^\s?#&]{1,200})")
_NATURE = re.compile(r"nature\.com/articles/([a-z\d-]{4,40})")
_PII = re.compile(r"(?<![a-z\d])(?:pii)?s(\d{4})-?(\d{3}[\dx])\(?(\d\d)\)?(\d{5})-?([\dx])(?![a-z\d])")
_FILE_ENDING = re.compile(r"(?:v\d{1,2})?\.(?:full|abstract|short|long|pdf|html?|xml|epub)\b.{0,200}")
_VIEWS = re.compile(
    r"(?:full-?text|full|abstract|e?pdf|html|xml|epub|meta|figures?|tables?|metrics|references|download)\b"
)
_BARE_HOST = re.compile(r"[a-z\d.-]{1,200}\.[a-z]{2,20}")
_TRACKING = ("utm_", "fbclid", "gclid", "srsltid")


def names_article(text: str) -> bool:
    """Whether it is an identifier or an address, and not a title or prose."""
    return len(text.split()) <= 2 and bool(article_keys(text))


def article_keys(*names: str) -> frozenset[str]:
    """Such as `pmid:123`, `pmcid:PMC456`, `doi:10.1000/abc`, `pii:…` (Elsevier's) and `address:host/path`.

    Names of one article share a key, except that only a service can match a PMID with a DOI.
    """
    return frozenset(key for name in names for key in _keys(name.strip()[:_LONGEST]))


def _keys(name: str) -> list[str]:
    text = unquote(name).lower()
    if pmid := _PMID.fullmatch(text):
        return [f"pmid:{int(pmid[1])}"]
    return [
        *(f"pmid:{int(number)}" for number in _PMID_IN_ADDRESS.findall(text)),
        *(f"pmcid:PMC{int(number)}" for number in _PMCID.findall(text)),
        *(f"doi:{prefix}/{_without_view(suffix)}" for prefix, suffix in _DOI.findall(text)),
        *(f"doi:10.1038/{suffix}" for suffix in _NATURE.findall(text)),
        *(f"pii:{''.join(parts)}" for parts in _PII.findall(text)),
        *_address_keys(name),
    ]


def _without_view(suffix: str) -> str:
    """Publishers add `/full` or `.pdf` to a DOI, which may have slashes of its own."""
    first, *rest = suffix.split("/")
    own = "/".join([first, *takewhile(lambda part: not _VIEWS.match(part), rest)])
    return _FILE_ENDING.sub("", own).rstrip("/.,;")


def _address_keys(name: str) -> list[str]:
    try:
        parts = urlsplit(name if "://" in name else f"//{name}")
        host = parts.hostname or ""
    except ValueError:
        return []
    if not host or not ("://" in name or _BARE_HOST.fullmatch(host)):
        return []
    query = urlencode(sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith(_TRACKING)))
    return [f"address:{host.removeprefix('www.')}{unquote(parts.path).rstrip('/')}?{query}".rstrip("?")]
