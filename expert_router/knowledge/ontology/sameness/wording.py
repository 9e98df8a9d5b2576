"""Which disease a phrase names, allowing for typos and added detail."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import permutations

from rapidfuzz import process
from rapidfuzz.distance import OSA

from expert_router.knowledge.cache import code_fingerprint, compiled
from expert_router.knowledge.ontology.concepts import Ontology, ontology_fingerprint
from expert_router.knowledge.ontology.names import is_abbreviation
from expert_router.knowledge.ontology.sameness.contrasts import word_slots
from expert_router.knowledge.ontology.sameness.qualifiers import INCIDENTAL, opposition
from expert_router.knowledge.ontology.sameness.wordlists import FUNCTION_WORDS, KIND_OF_THING
from expert_router.text.words import loosen, split_words, word_key

_UNTELLING = frozenset(map(loosen, KIND_OF_THING | INCIDENTAL | FUNCTION_WORDS))
_LONGEST_NAME = 12
_WIDEST_SLOT = 12


@dataclass(frozen=True)
class Wording:
    text: str
    keys: tuple[str, ...]
    concepts: tuple[int, ...]
    """The concepts that it names, or that its longest known part does."""
    rest: frozenset[str]
    """The telling words outside that part."""


def telling_words(keys: Sequence[str]) -> frozenset[str]:
    return frozenset(map(loosen, keys)) - _UNTELLING


def slips_allowed(key: str) -> int:
    return 0 if len(key) < 4 or not key.isalpha() else 1 if len(key) < 9 else 2


@cache
def _spellings(ontology: Ontology) -> tuple[list[str], frozenset[str]]:
    """The words of diseases' names, and every word that is known to be spelt right."""
    words = frozenset(" ".join(ontology.diseases.exact).split())
    return sorted(words), words | frozenset(" ".join(ontology.findings.exact).split())


def is_known(key: str, ontology: Ontology) -> bool:
    return key in _spellings(ontology)[1]


@cache
def interchangeable_words(ontology: Ontology) -> dict[str, list[str]]:
    """Words that often tell apart two names of one disease, and hardly ever two diseases."""
    code = code_fingerprint(
        *(
            f"knowledge/ontology/sameness/{n}"
            for n in ("wording", "contrasts", "qualifiers", "roots", "wordlists")
        )
    )
    made_from = [code, *ontology_fingerprint(ontology.sources)]
    return dict(
        compiled("word-swaps", made_from, lambda: {"words": _swapped_words(ontology)}, quietly=True)["words"]
    )


def _swapped_words(ontology: Ontology) -> dict[str, list[str]]:
    slots = defaultdict(list)
    for bag, concepts in ontology.diseases.loose.items():
        for rest, key in word_slots(bag, shortest=4):
            slots[rest].append((key, concepts[0]))
    alike, apart = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for fillers in slots.values():
        if len(fillers) <= _WIDEST_SLOT:
            for (one, concept), (other, other_concept) in permutations(fillers, 2):
                (alike if concept == other_concept else apart)[one, other] += 1
    words = defaultdict(list)
    for (one, other), count in alike.most_common():
        diseases = [ontology.diseases.of_keys([key]) for key in (one, other)]
        is_distinct = all(diseases) and not any(
            a[0] in ontology.ancestors(b[0]) for a, b in permutations(diseases)
        )
        is_vague = len(telling_words([one, other])) < 2
        if count >= 4 + 6 * apart[one, other] and not (is_distinct or is_vague or opposition([one], [other])):
            words[one].append(other)
    return dict(words)


@lru_cache(maxsize=20_000)
def _corrections(key: str, ontology: Ontology) -> list[str]:
    """The words that `key` may stand for: its synonyms or, if it is no known word, those it may misspell."""
    if is_known(key, ontology) or not slips_allowed(key):
        return interchangeable_words(ontology).get(loosen(key), [])
    near = process.extract(key, _spellings(ontology)[0], scorer=OSA.distance, score_cutoff=slips_allowed(key))
    return [word for word, _, _ in near if not opposition([key], [word])]


def _look_up(keys: list[str], ontology: Ontology) -> list[int]:
    respelt = (
        [*keys[:place], word, *keys[place + 1 :]]
        for place, key in enumerate(keys)
        for word in _corrections(key, ontology)
    )
    for spelling in (keys, *respelt):
        if concepts := ontology.diseases.of_keys(spelling):
            return concepts
    # An eponym alone: "Wegener's" for a name that ends in "disease" or "syndrome".
    bare = len(keys) <= 3 and not ontology.findings.of_keys(keys)
    concepts = ontology.diseases.of_keys([*keys, word_key("disease")]) if bare else []
    plain_words = (word for c in concepts for word in ontology.labels[c].split() if word.islower())
    return [] if keys[0] in map(word_key, plain_words) else concepts


@lru_cache(maxsize=20_000)
def read_wording(text: str, ontology: Ontology) -> Wording:
    words = split_words(text)[: 3 * _LONGEST_NAME]
    keys = [word.key for word in words]
    for length in [len(keys), *range(min(len(keys) - 1, _LONGEST_NAME), 0, -1)] if keys else ():
        # English puts the head of a name last.
        for first in range(len(keys) - length, -1, -1):
            part = slice(first, first + length)
            written = text[words[first].start : words[part.stop - 1].end]
            is_whole = length == len(keys)
            if is_abbreviation(written):
                concepts = ontology.diseases.abbreviations.get(written) or _look_up(keys[part], ontology)
            elif is_whole:
                in_lower_case = written.islower() and not is_known(keys[0], ontology)
                initials = ontology.diseases.abbreviations.get(written.upper(), []) if in_lower_case else []
                concepts = ontology.diseases.of_keys(keys) or initials or _look_up(keys, ontology)
            else:
                concepts = ontology.diseases.of_keys(keys[part]) or (
                    _look_up(keys[part], ontology) if length > 1 else []
                )
            is_cut_short = not is_whole and keys[part.stop - 1] == word_key("type")
            if concepts and telling_words(keys[part]) and not is_cut_short:
                return Wording(
                    text, tuple(keys), tuple(concepts), telling_words(keys[:first] + keys[part.stop :])
                )
    return Wording(text, tuple(keys), (), telling_words(keys))
