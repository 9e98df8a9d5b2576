"""How far one name says each word of another."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise, product

from rapidfuzz.distance import OSA

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.meanings import NameMeaning, NameWord
from expert_router.knowledge.ontology.sameness.qualifiers import opposition
from expert_router.knowledge.ontology.sameness.wording import (
    interchangeable_words,
    slips_allowed,
    telling_words,
)
from expert_router.text.words import loosen

_SHARED_START, _LONGEST_INITIALS = 7, 7


class Cover(IntEnum):
    MISSING = 0
    DEFINED = 1
    """It stands in the definition of the other's disease."""
    IMPLIED = 2
    """It stands in another name of that disease, or of a family of it."""
    NEARBY = 3
    """The other statement has it, outside this name."""
    STATED = 4
    """The other has the word, a synonym, or something narrower."""


def _same_word(one: NameWord, other: NameWord, ontology: Ontology) -> bool:
    if loosen(other.key) in interchangeable_words(ontology).get(loosen(one.key), ()):
        return True
    if one.kind == "code":
        # "2b" is a kind of "2", and "7q36" is within "7q".
        is_finer = other.key[len(one.key) :][:1].isdigit() != one.key[-1].isdigit()
        return one.key[0].isdigit() and other.key.startswith(one.key) and is_finer
    if other.key in (f"macro{one.key}", f"micro{one.key}"):
        return True
    if "agent" in (one.kind, other.kind) and len(one.key) > _SHARED_START + 1:
        shared = max(_SHARED_START, len(one.key) - 3)
        return one.key[:shared] == other.key[:shared]
    if one.is_initials or other.is_initials:
        # A suffix in small letters narrows an abbreviation.
        is_longer = one.is_initials and other.written.startswith(one.written)
        return is_longer and re.fullmatch("[a-z]+", other.written[len(one.written) :]) is not None
    is_slip = OSA.distance(one.key, other.key) <= min(slips_allowed(one.key), slips_allowed(other.key))
    return (
        is_slip
        and not (one.is_spelt_right and other.is_spelt_right)
        and not opposition([one.key], [other.key])
    )


def _may_be_initials(word: NameWord) -> bool:
    """Lists in title case or lower case hide their capitals."""
    return word.is_initials or 3 <= len(word.written) <= 5


def _spells(letters: str, words: Sequence[str]) -> bool:
    """Whether each word gives its first letter, and perhaps later ones: "DVT", or "DKA" of two words."""
    spelling = "".join(re.escape(w[0]) + "".join(f"{re.escape(c)}?" for c in w[1:20]) for w in words)
    return re.fullmatch(spelling, letters) is not None


def abbreviated(short: NameWord, long: NameMeaning) -> set[str]:
    """The keys of the run of words that `short` stands for."""
    letters, telling = short.written.lower(), [key for key in long.wording.keys if telling_words([key])]
    for keys in (long.wording.keys, telling):
        first = "".join(key[0] for key in keys).find(letters)
        if first >= 0 and (len(letters) > 2 or len(keys) <= 3):
            return set(keys[first : first + len(letters)])
    known = [key for key in telling if loosen(key) not in long.wording.rest]
    is_spelt = (
        short.is_initials and short.kind == "core" and 2 <= len(known) < len(letters) <= _LONGEST_INITIALS
    )
    return set(known) if is_spelt and _spells(letters, known) else set()


def is_short_for(short: NameMeaning, long: NameMeaning) -> bool:
    """By its initials or, if Mondo lacks the abbreviation, with more letters of the words too."""
    letters, words = short.text.lower(), [key for key in long.wording.keys if telling_words([key])]
    if (
        len(short.wording.keys) != 1
        or not 2 <= len(letters) <= _LONGEST_INITIALS
        or len(long.wording.keys) < 2
    ):
        return False
    if letters in {"".join(key[0] for key in keys) for keys in (long.wording.keys, words)}:
        return True
    if short.wording.concepts or not short.text.isupper() or not 2 <= len(words) <= len(letters):
        return False
    # The last letters may stand for "syndrome", "disease" or "spectrum disorder".
    return _spells(letters, words) or (len(letters) > 4 and _spells(re.sub("s?d$|s$", "", letters), words))


def _joined(name: NameMeaning) -> dict[str, tuple[str, str]]:
    """Neighbouring words written as one, as in "pre-eclampsia"."""
    keys = name.wording.keys
    return {keys[n] + keys[n + 1]: (keys[n], keys[n + 1]) for n in range(len(keys) - 1)}


def _genus_by_its_letter(wanted: NameMeaning, given: NameMeaning) -> set[str]:
    """Either name may shorten a genus, as in "S. aureus"."""
    before = {species: genus for genus, species in pairwise(given.wording.keys) if len(species) > 3}
    return {
        genus
        for genus, species in pairwise(wanted.wording.keys)
        if species in before
        and (genus == before[species][0] or genus[0] == before[species])
        and genus.isalpha()
    }


@lru_cache(10_000)
def stated(wanted: NameMeaning, given: NameMeaning, ontology: Ontology) -> frozenset[str]:
    """The roots of `wanted` that `given` states. Each pair of parts asks this of every other part."""
    roots = wanted.words.keys() & given.words.keys()
    roots.update(*(name.roots for name in wanted.names if name.senses & given.above))
    keys = {key for joined, pair in _joined(wanted).items() if joined in given.wording.keys for key in pair}
    keys.update(
        _joined(given), *(abbreviated(w, wanted) for w in given.words.values() if _may_be_initials(w))
    )
    keys.update(_genus_by_its_letter(wanted, given))
    left = {own: word for own, word in wanted.words.items() if own not in roots}
    roots.update(own for own, word in left.items() if word.key in keys)
    roots.update(own for own, word in left.items() if _may_be_initials(word) and abbreviated(word, given))
    roots.update(
        own
        for (own, word), other in product(left.items(), given.words.values())
        if _same_word(word, other, ontology)
    )
    return frozenset(roots)


def cover(
    wanted: NameMeaning, given: NameMeaning, nearby: list[NameMeaning], ontology: Ontology
) -> dict[str, Cover]:
    """By root of `wanted`. `nearby` is the rest of the statement that `given` is part of."""
    filed = [name.roots for name in wanted.names if name.filed_under & given.above]
    levels = {
        Cover.STATED: stated(wanted, given, ontology),
        Cover.NEARBY: frozenset[str]().union(*(stated(wanted, other, ontology) for other in nearby)),
        Cover.IMPLIED: given.implied.union(*filed),
        Cover.DEFINED: given.defined.union(*(other.implied for other in nearby)),
    }
    return {
        own: next((level for level, roots in levels.items() if own in roots), Cover.MISSING)
        for own in wanted.words
    }
