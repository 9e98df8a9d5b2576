"""What a request, or the heading of an item, is about."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import yaml
from rapidfuzz import process
from rapidfuzz.distance import OSA

from expert_router.text.words import Word, key_set, loosen, split_words, stem, word_key, word_keys

Lineage = tuple[str, ...]
"""A place in a tree of enquiries.yaml: the first names from its root down."""

LONGEST_REQUEST = 2000
"""In characters. What follows is not read."""

_LONGEST_NAME = 4
_DONE_ON_A_SAMPLE = ("genetic testing", "flow cytometry")
_TYPO_LENGTH = 6
_FILLER = key_set(
    """24h a about activity again all also am an analysis and anti any are arrange as ask assay assess
    assessment available baseline basic be been bilateral both can check complete comprehensive
    concentration contrast corrected could count current currently d describe detailed details did
    differential do does done draw evaluate evaluation ever fasting findings focused from full function
    further get give h had has have he high him hour how hs i if include including information initial
    is it kindly know left let level like ll look marker me measure measurement most my need new now
    obtain or order other our panel pass patient perform performed please previous problem profile
    provide quantify quantitative recent refer repeat report request resolution result review right
    routine run s sample screen screening see send sensitivity she should show some spot standard stat
    status study such take tell test testing that them then there these they this today trouble up
    urgent us value want was we were what when whether which will with without work workup would you
    your"""
)
_NUMBERED = re.compile(r"(?<=[a-z]{4})\d+$")
_CODE = re.compile(r"^\s*(?:\w+\(|select\b)", re.IGNORECASE)
PURPOSE = re.compile(
    r"\b(?:to (?:rule|exclude|assess|evaluate|check|look|confirm|see|screen|determine|identify|detect"
    r"|investigate|quantify|measure|characterize|guide|differentiate|distinguish)"
    r"|r/o|looking for|given|before|prior to|because|in case|in view of"
    r"|as I|since I|for (?:possible|suspected))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Meaning:
    enquiries: frozenset[Lineage]
    sites: frozenset[Lineage]
    specimens: frozenset[Lineage]
    words: frozenset[str]
    """The stems of the telling words that are none of those."""

    def __or__(self, other: "Meaning") -> "Meaning":
        return Meaning(
            *(mine | theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def within(path: Lineage, broader: Lineage) -> bool:
    return path[: len(broader)] == broader


@dataclass(frozen=True)
class _Name:
    tree: str
    path: Lineage
    exact_case: str | None
    implies: str


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(loosen, word_keys(name)))


def _walk(branch: Mapping[str, Any] | None, above: Lineage = ()) -> Iterator[tuple[Lineage, list[str], str]]:
    for heading, narrower in (branch or {}).items():
        listed, _, implies = heading.partition(" @")
        names = listed.removeprefix("=").split(", ")
        path = above if listed.startswith("=") else (*above, names[0])
        yield path, names, implies
        yield from _walk(narrower, path)


def _vocabulary() -> str:
    return files(__package__).joinpath("enquiries.yaml").read_text("utf-8")


@cache
def _names() -> dict[tuple[str, ...], list[_Name]]:
    trees = yaml.safe_load(_vocabulary())
    found: dict[tuple[str, ...], list[_Name]] = {}
    for tree, root in trees.items():
        for path, names, implies in _walk(root):
            for name in names:
                exact_case = name[1:] if name.startswith("!") else None
                found.setdefault(_key(name), []).append(_Name(tree, path, exact_case, implies))
    return found


@cache
def _spellings() -> list[str]:
    return sorted(set(re.findall(rf"[a-z]{{{_TYPO_LENGTH},}}", _vocabulary().lower())))


@cache
def _known_keys() -> frozenset[str]:
    return _FILLER.union(*_names())


def _respelt(text: str, word: Word) -> str:
    written = text[word.start : word.end].lower()
    if len(written) < _TYPO_LENGTH or word.key in _known_keys():
        return word.key
    slips = 1 + (len(written) >= 2 * _TYPO_LENGTH)
    nearest = process.extractOne(written, _spellings(), scorer=OSA.distance, score_cutoff=slips)
    return loosen(word_key(nearest[0])) if nearest and nearest[0][0] == written[0] else word.key


def _longest_name(text: str, words: list[Word], first: int) -> tuple[int, list[_Name]]:
    for length in range(min(_LONGEST_NAME, len(words) - first), 0, -1):
        run = words[first : first + length]
        written = text[run[0].start : run[-1].end]
        names = _names().get(tuple(word.key for word in run), [])
        for case in (written, None):
            if fitting := [name for name in names if name.exact_case == case]:
                return length, fitting
    return 1, []


def _runs(text: str, words: list[Word]) -> Iterator[tuple[list[Word], list[_Name]]]:
    """The words in order, those of one name together."""
    first = 0
    while first < len(words):
        length, names = _longest_name(text, words, first)
        yield words[first : first + length], names
        first += length


def _loose_words(text: str) -> list[Word]:
    return [word._replace(key=loosen(word.key)) for word in split_words(text)]


class NamedSpan(NamedTuple):
    tree: str
    path: Lineage
    start: int
    end: int


def mentions(text: str) -> list[NamedSpan]:
    """The enquiries, sites and specimens as they are written: none is implied, none left out as too broad."""
    runs = _runs(text, _loose_words(text))
    return [
        NamedSpan(name.tree, name.path, run[0].start, run[-1].end) for run, names in runs for name in names
    ]


def _narrowest(paths: set[Lineage]) -> frozenset[Lineage]:
    return frozenset(p for p in paths if not any(other != p and within(other, p) for other in paths))


@lru_cache(8192)
def meaning_of(text: str, *, forgiving: bool = False) -> Meaning:
    """With `forgiving`, a word that is nearly a known one is taken for it."""
    words = _loose_words(text)
    if forgiving:
        words = [word._replace(key=_respelt(text, word)) for word in words]
    found: dict[str, set[Lineage]] = {"enquiries": set(), "sites": set(), "specimens": set()}
    others = set()
    for (word, *_), names in _runs(text, words):
        implied = [place for name in names for place in _names().get(_key(name.implies), [])]
        for name in names + [place for place in implied if place.tree != "enquiries"]:
            found[name.tree].add(name.path)
        if not names and word.key not in _FILLER and not word.key.isdigit():
            others.add(stem(_NUMBERED.sub("", word.key)))
    # In "cytological examination", nobody is examined.
    if any(path[0] not in ("history", "examination") for path in found["enquiries"]):
        found["enquiries"].discard(("examination",))
    return Meaning(
        _narrowest(found["enquiries"]),
        frozenset(found["sites"]),
        frozenset(found["specimens"]),
        frozenset(others),
    )


def telling_stems(text: str) -> list[str]:
    """In order, whether or not they are part of a name."""
    return [
        stem(word.key) for word in split_words(text) if word.key not in _FILLER and not word.key.isdigit()
    ]


def without_sample(meaning: Meaning) -> Meaning:
    """In "karyotype of the marrow biopsy", the biopsy only says where the sample is from."""
    if not any(path[0] in _DONE_ON_A_SAMPLE for path in meaning.enquiries):
        return meaning
    return replace(meaning, enquiries=frozenset(path for path in meaning.enquiries if path[0] != "biopsy"))


def request_meaning(request: str) -> Meaning:
    """What is asked for, without the reason for asking."""
    request = request[:LONGEST_REQUEST]
    for purpose in PURPOSE.finditer(request):
        asked = meaning_of(request[: purpose.start()], forgiving=True)
        if asked.enquiries or asked.words:
            return asked
    return meaning_of(request, forgiving=True)


def is_code(request: str) -> bool:
    return bool(_CODE.match(request))


def request_key(request: str) -> object:
    """Equal for two wordings of one request. A request with code in it equals only itself."""
    meaning = request_meaning(request)
    is_literal = is_code(request) or not any(vars(meaning).values())
    return " ".join(request.casefold().split()) if is_literal else meaning
