"""Spelling out a ward's abbreviations, from the names that stand beside them."""

import re
from collections.abc import Callable, Iterable
from itertools import chain

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.text.words import name_key

_CAPITALS = re.compile(r"\b[A-Z]{2,6}\b")
_WORD = re.compile(r"[a-z]+")
_LONGEST = 80


def _stands_for(short: str, name: str) -> bool:
    """Its letters are the name's initials, with at most one more from inside a word, as in "DKA"."""
    words = _WORD.findall(name.lower())
    if not 1 < len(words) <= len(short) <= len(words) + 1:
        return False
    initials = "".join(word[0] for word in words)
    return short == initials or any(
        short[:n] + short[n + 1 :] == initials and short[n] in words[n - 1][1:] for n in range(1, len(short))
    )


class Abbreviations:
    def __init__(self, names: Iterable[str], ontology: Ontology) -> None:
        self._ontology = ontology
        self._by_initial: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            if len(name) <= _LONGEST and not _CAPITALS.search(name):
                self._by_initial.setdefault(name[:1].lower(), []).append(name)

    def spelt_out(self, title: str, in_its_text: Callable[[], Iterable[str]] = tuple) -> str:
        """The title, with each abbreviation that the ontology lacks replaced, if just one name fits it."""
        if len(title) > _LONGEST or self._ontology.link(title):
            return title

        def long_form(found: re.Match[str]) -> str:
            short = found[0].lower()
            names = chain(in_its_text(), self._by_initial.get(short[0], ()))
            fitting = {name_key(name): name for name in names if _stands_for(short, name)}
            return fitting.popitem()[1] if len(fitting) == 1 else found[0]

        return _CAPITALS.sub(long_form, title)
