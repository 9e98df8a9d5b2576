"""What a request, or the heading of an item, is about."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml
from rapidfuzz import fuzz, process

from expert_router.knowledge.words import Word, key_set, loosen, split_words, stem, word_keys

Path = tuple[str, ...]
"""A place in a tree of enquiries.yaml: the first names from its root down."""

_LONGEST_NAME = 4
_TYPO_LENGTH, _TYPO_LIKENESS = 6, 86
_FILLER = key_set(
    """a about again all also am an and any are as ask assess assessment available be been both can check
    complete comprehensive could count current currently describe detailed details did do does done draw
    evaluate evaluation ever findings focused from full further get give had has have he him how i if include
    including information initial is it kindly know let level like look marker me measure measurement most my
    need new now obtain or order other our panel patient perform performed please previous profile provide
    recent repeat report request result review routine run sample screen screening see send she should show
    some standard stat status study such take tell test testing that them then there these they this today up
    urgent us value want was we were what when whether which will with without work workup would you your
    anti activity assay trouble problem spot analysis arrange basic
    baseline contrast left right bilateral differential function d ll s"""
)
_NUMBERED = re.compile(r"(?<=[a-z]{4})\d+$")
_CODE = re.compile(r"^\s*(?:\w+\(|select\b)", re.IGNORECASE)
_PURPOSE = re.compile(
    r"\b(?:(?:to|and) (?:rule|exclude|assess|evaluate|check|look|confirm|see|screen|determine|identify|detect"
    r"|investigate|quantify|measure|characterize|guide|differentiate|distinguish)"
    r"|r/o|looking for|given|before|prior to|because|in case|in view of"
    r"|as I|since I|for (?:possible|suspected))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Meaning:
    enquiries: frozenset[Path]
    sites: frozenset[Path]
    specimens: frozenset[Path]
    words: frozenset[str]
    """The stems of the telling words that are none of those."""

    def __or__(self, other: "Meaning") -> "Meaning":
        return Meaning(
            *(mine | theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def within(path: Path, broader: Path) -> bool:
    return path[: len(broader)] == broader


@dataclass(frozen=True)
class _Name:
    tree: str
    path: Path
    exact_case: str | None
    implies: str


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(loosen, word_keys(name)))


def _walk(branch: Mapping[str, Any] | None, above: Path = ()) -> Iterator[tuple[Path, list[str], str]]:
    for heading, narrower in (branch or {}).items():
        listed, _, implies = heading.partition(" @")
        names = listed.removeprefix("=").split(", ")
        path = above if listed.startswith("=") else (*above, names[0])
        yield path, names, implies
        yield from _walk(narrower, path)


@cache
def _names() -> dict[tuple[str, ...], list[_Name]]:
    trees = yaml.safe_load(files(__package__).joinpath("enquiries.yaml").read_text("utf-8"))
    found: dict[tuple[str, ...], list[_Name]] = {}
    for tree, root in trees.items():
        for path, names, implies in _walk(root):
            for name in names:
                exact_case = name[1:] if name.startswith("!") else None
                found.setdefault(_key(name), []).append(_Name(tree, path, exact_case, implies))
    return found


@cache
def _known_words() -> list[str]:
    return sorted({word for key in _names() for word in key} | _FILLER)


def _respelt(key: str) -> str:
    if len(key) < _TYPO_LENGTH or key in _FILLER:
        return key
    nearest = process.extractOne(key, _known_words(), scorer=fuzz.ratio, score_cutoff=_TYPO_LIKENESS)
    return nearest[0] if nearest and nearest[0][:2] == key[:2] else key


def _longest_name(text: str, words: list[Word], first: int) -> tuple[int, list[_Name]]:
    for length in range(min(_LONGEST_NAME, len(words) - first), 0, -1):
        run = words[first : first + length]
        written = text[run[0].start : run[-1].end]
        names = _names().get(tuple(word.key for word in run), [])
        if fitting := [name for name in names if name.exact_case in (None, written)]:
            return length, fitting
    return 1, []


def _narrowest(paths: set[Path]) -> frozenset[Path]:
    return frozenset(p for p in paths if not any(other != p and within(other, p) for other in paths))


@lru_cache(8192)
def meaning_of(text: str, *, forgiving: bool = False) -> Meaning:
    """With `forgiving`, a word that is nearly a known one is taken for it."""
    words = [word._replace(key=loosen(word.key)) for word in split_words(text)]
    if forgiving:
        words = [word._replace(key=_respelt(word.key)) for word in words]
    found: dict[str, set[Path]] = {"enquiries": set(), "sites": set(), "specimens": set()}
    others, first = set(), 0
    while first < len(words):
        length, names = _longest_name(text, words, first)
        implied = [place for name in names for place in _names().get(_key(name.implies), [])]
        for name in names + [place for place in implied if place.tree != "enquiries"]:
            found[name.tree].add(name.path)
        if not names and words[first].key not in _FILLER and not words[first].key.isdigit():
            others.add(stem(_NUMBERED.sub("", words[first].key)))
        first += length
    return Meaning(
        _narrowest(found["enquiries"]),
        frozenset(found["sites"]),
        frozenset(found["specimens"]),
        frozenset(others),
    )


def request_meaning(request: str) -> Meaning:
    """What is asked for, without the reason for asking."""
    for purpose in _PURPOSE.finditer(request):
        asked = meaning_of(request[: purpose.start()], forgiving=True)
        if asked.enquiries or asked.words:
            return asked
    return meaning_of(request, forgiving=True)


def request_key(request: str) -> object:
    """Equal for two wordings of one request. A request with code in it equals only itself."""
    meaning = request_meaning(request)
    is_literal = _CODE.search(request) or not any(vars(meaning).values())
    return " ".join(request.casefold().split()) if is_literal else meaning
