"""Words that tell one disease from another, as "artery" and "vein" do. The vocabularies show which."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from expert_router.knowledge.ontology.sameness.roots import root

_Entry = TypeVar("_Entry")

_WIDEST_SLOT = 25
_PREFIX = re.compile(
    r"^(?:sub|epi|intra|extra|supra|infra|retro|peri|para|pre|post|endo|ecto|exo|hemi|mono|im|ir)(?=\w{5})"
)


def _pair(one: str, other: str) -> str:
    return " ".join(sorted([one, other]))


def word_slots(bag: str, shortest: int) -> Iterator[tuple[str, str]]:
    """Each word of a name of several, after the rest of that name."""
    keys = bag.split()
    for place, key in enumerate(keys if len(keys) > 1 else ()):
        if key.isalpha() and len(key) >= shortest:
            yield " ".join(keys[:place] + keys[place + 1 :]), key


def count_swaps(
    names: Mapping[str, Sequence[_Entry]], above: Callable[[_Entry], Iterable[_Entry]]
) -> Counter[str]:
    """For two words: the names that swapping them makes another thing, less twice those that it does not."""
    slots = defaultdict[str, dict[str, _Entry]](dict)
    for bag, senses in names.items():
        for rest, key in word_slots(bag, shortest=3):
            slots[rest][root(key)] = senses[0]
    swaps = Counter[str]()
    for fillers in slots.values():
        if 1 < len(fillers) <= _WIDEST_SLOT:
            lines = {sense: set(above(sense)) for sense in fillers.values()}
            for (one, first), (other, second) in combinations(fillers.items(), 2):
                swaps[_pair(one, other)] += -2 if first in lines[second] or second in lines[first] else 1
    return swaps


def are_contrasted(one: str, other: str, known: frozenset[str]) -> bool:
    """Of two roots. The same stem under another prefix counts too, as "sub-" does against "epi-"."""
    stems = {_PREFIX.sub("", word) for word in (one, other)}
    return _pair(one, other) in known or (len(stems) == 1 and not stems & {one, other})
