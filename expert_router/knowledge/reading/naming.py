"""The findings and diseases that a text names in words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.knowledge.reading.lexicon import Lexicon, root, root_bag, spelling
from expert_router.knowledge.reading.neighbours import (
    ends_a_phrase,
    is_function_word,
    word_after,
    word_before,
)
from expert_router.text.cues import Span
from expert_router.text.words import Word, key_set, loosen, word_key


class Named(NamedTuple):
    concepts: tuple[int, ...]
    span: Span


_LONGEST_NAME = 10
_VERBS = key_set("is are was were appears appeared looks looked became remains remained seemed")
_DEGREES = key_set(
    "mild moderate severe marked slight significant very also both left"
    " right bilateral unilateral sided diffuse"
    " generalized extensive massive progressive persistent chronic acute recurrent major possible known new"
)
_PLACES = key_set("upper lower proximal distal anterior posterior medial lateral")
_JOINERS = key_set("and or with without")
_OPEN_ENDED = key_set("abnormal high low absent large small short long")
_FREE_GAP = re.compile(
    r"[ \t]{0,6}(?:[-‐–/'’]|(?:(?:of|in|on|the|his|her|their|an?) {1,3}){1,3})?", re.IGNORECASE
)
_MARKS = re.compile(r"[^\w\s-]|\n|\w+")
_AFTER_A_PREPOSITION = re.compile(r"\b(?:of|in|on|to|from|over|at) (?:\w+ ){0,2}$|, (?:left|right) $")
_IN_ANY_PLACE = ("emic", "penic", "pneic", "cardic", "uric")
_PEOPLE = key_set("patient man woman boy girl child infant baby male female gait speech episode")
_OF_A_THING = re.compile(
    r"\b(?:stools?|urine|dis[ck]s?|fund(?:us|i|oscop\w+)|retina|cells?|lesions?"
    r"|(?!(?:s?he|patient|pt|child|baby|infant|boy|girl|man|woman|skin|face|and|but|who)\b)"
    r"[a-z]{1,30}+ (?:is|are|was|were|appear(?:s|ed)|became))\b[^.;\n]{0,40}$",
    re.IGNORECASE,
)
_TYPED = key_set("type grade stage chromosome trisomy monosomy")
_WIDEST_GAP = 30


def _is_slight(text: str, word: Word) -> bool:
    return (
        word.key in _DEGREES or word.key in _VERBS or (text.endswith("ly", 0, word.end) and _is_adverb(word))
    )


def _is_adverb(word: Word) -> bool:
    return not word.key.endswith(("aly", "tyly", "belly", "family"))


def _gaps(text: str, run: Sequence[Word]) -> list[str]:
    """What stands between the words of a run, unless it is only a space, a hyphen, "of" or the like."""
    spans = ((left.end, right.start) for left, right in pairwise(run))
    return [text[start:end] for start, end in spans if not _FREE_GAP.fullmatch(text, start, end)]


def _allows(lexicon: Lexicon, concept: int, gaps: Sequence[str]) -> bool:
    """Whether one of a concept's names has these commas or prepositions too."""
    marks = {mark for gap in gaps for mark in _MARKS.findall(gap.lower())} - {"the", "a", "an"}
    names = [lexicon.ontology.labels[concept], *lexicon.ontology.synonyms[concept]]
    return not marks or any(marks <= set(_MARKS.findall(name.lower())) for name in names)


def _has_its_medical_sense(text: str, word: Word) -> bool:
    before, after = word_before(text, word.start), word_after(text, word.end)
    is_alone = not before or is_function_word(before) or word_key(before) in _DEGREES or before.endswith("ed")
    is_slashed = text.startswith("/vol", word.end) or text.endswith("-", 0, word.start)
    return is_alone and not is_slashed and after not in ("of", "in") and ends_a_phrase(text, word.end)


def _describes_the_patient(text: str, word: Word) -> bool:
    is_of_a_thing = _OF_A_THING.search(text, max(0, word.start - 80), word.start)
    return not is_of_a_thing and ends_a_phrase(text, word.end, also=_PEOPLE)


def _spellings(text: str, word: Word) -> list[str]:
    written = text[word.start : word.end].lower().removesuffix("'s").removesuffix("’s")
    return [word.key, word.key + "e"] if written.endswith(("s", "i")) else [spelling(written)]


def _one_word(text: str, word: Word, lexicon: Lexicon) -> int | None:
    if word.key in lexicon.of_the_patient and not _describes_the_patient(text, word):
        return None
    if word.key in lexicon.words or word.key + "e" in lexicon.words:
        found = next((lexicon.words[s] for s in _spellings(text, word) if s in lexicon.words), None)
        return found if word.key not in lexicon.ambiguous or _has_its_medical_sense(text, word) else None
    if word.key in lexicon.adjectives:
        # "He was hypertonic" states a finding, and "hypertonic saline" does not.
        is_of_patient = word.key.endswith(_IN_ANY_PLACE) or ends_a_phrase(text, word.end, also=_PEOPLE)
        return lexicon.adjectives[word.key] if is_of_patient else None
    return None


def _reworded(text: str, run: Sequence[Word], lexicon: Lexicon) -> int | None:
    """A name's words in another order or form, with nothing between them but a verb, a side or a degree."""
    if not _JOINERS.isdisjoint((run[0].key, run[-1].key)):
        return None
    inner = [word for word in run[1:-1] if not _is_slight(text, word)]
    for kept in (run[1:-1], inner, [word for word in inner if word.key not in _PLACES]):
        if (found := lexicon.bags.get(root_bag(w.key for w in [run[0], *kept, run[-1]]))) is not None:
            break
    else:
        return None
    gaps = _gaps(text, run)
    is_statement = bool(gaps) or any(word.key in _VERBS for word in run)
    if any(gap.strip(" ") != ":" for gap in gaps) or not ends_a_phrase(text, run[-1].end):
        return None
    # In "flow in the kidney was absent", it is not the kidney that is absent.
    start = run[0].start
    if gaps and word_before(text, start) not in _DEGREES | {""}:
        return None
    return None if is_statement and _AFTER_A_PREPOSITION.search(text, max(0, start - 40), start) else found


def _finding(text: str, run: Sequence[Word], lexicon: Lexicon) -> int | None:
    if len(run) == 1:
        return _one_word(text, run[0], lexicon)
    found = lexicon.exact.get(" ".join(word.key for word in run))
    if found is None or not _allows(lexicon, found, _gaps(text, run)):
        return _reworded(text, run, lexicon)
    return found if loosen(run[0].key) not in _OPEN_ENDED or ends_a_phrase(text, run[-1].end) else None


def _is_parted(text: str, left: Word, right: Word) -> bool:
    gap = text[left.end : right.start]
    return len(gap) > _WIDEST_GAP or "\n" in gap or ";" in gap or ". " in gap


def _longest_runs(text: str, words: Sequence[Word], lexicon: Lexicon) -> Iterator[tuple[int, int, int]]:
    """The finding, first word and last word of each name that lies inside no longer one."""
    codes = [lexicon.root_codes.get(root(word.key)) for word in words]
    slight = [_is_slight(text, word) for word in words]
    parted = [False, *(_is_parted(text, left, right) for left, right in pairwise(words))]

    def possible_ends(first: int) -> Iterator[int]:
        yield first
        if (every := codes[first]) is None:
            return
        telling = unplaced = every
        for last in range(first + 1, min(first + _LONGEST_NAME, len(words))):
            code, is_spare = codes[last], slight[last] or words[last].key in _PLACES
            if parted[last] or (code is None and not is_spare):
                return
            if code is not None and not lexicon.codes.isdisjoint(
                (every + code, telling + code, unplaced + code)
            ):
                yield last
            every += code or 0
            telling += 0 if slight[last] else code or 0
            unplaced += 0 if is_spare else code or 0

    covered = -1
    for first in range(len(words)):
        # "Non-bloody diarrhea" is still diarrhea.
        if first and words[first - 1].key == "non":
            continue
        for last in reversed([last for last in possible_ends(first) if last > covered]):
            if (found := _finding(text, words[first : last + 1], lexicon)) is not None:
                covered = last
                yield found, first, last
                break


def _coordinated(
    text: str, words: Sequence[Word], finding: int, first: int, last: int, lexicon: Lexicon
) -> Iterator[Named]:
    """The other finding in "mitral and tricuspid regurgitation", and in "small hands and feet"."""

    def is_joined(place: int) -> bool:
        between = text[words[place - 1].end : words[place + 1].start]
        return between.lower() in (" and ", " or ")

    rest = [word.key for word in words[first + 1 : last + 1]]
    if first >= 2 and is_joined(first - 1) and words[first - 2].key.endswith(("al", "ar", "ic", "id", "ary")):
        found = lexicon.bags.get(root_bag([words[first - 2].key, *rest]))
        if found is not None:
            yield Named((found,), (words[first - 2].start, words[last].end))
    if last + 2 < len(words) and is_joined(last + 1) and ends_a_phrase(text, words[last + 2].end):
        keys = [*(word.key for word in words[first:last]), words[last + 2].key]
        found = lexicon.bags.get(root_bag(keys))
        if found is not None and found != finding and keys[-1] not in lexicon.words:
            yield Named((found,), (words[first].start, words[last + 2].end))


def named_findings(text: str, words: Sequence[Word], lexicon: Lexicon) -> Iterator[Named]:
    for finding, first, last in _longest_runs(text, words, lexicon):
        yield Named((finding,), (words[first].start, words[last].end))
        if last > first:
            yield from _coordinated(text, words, finding, first, last, lexicon)


def _counts(text: str, run: Sequence[Word]) -> bool:
    """Whether a number in a run is an amount, as in "a deletion of 22.7 Mb"."""
    is_typed = any(word.key in _TYPED for word in run)
    return any(word.key.isdigit() and text[word.start].isdigit() for word in run) and not is_typed


def _diseases(text: str, words: Sequence[Word], lexicon: Lexicon, tries: int) -> Iterator[Named]:
    names = lexicon.ontology.diseases
    for concepts, first, end in named_spans(text, words, names):
        run = words[first:end]
        keys, gaps = [word.key for word in run], _gaps(text, run)
        is_exact = " ".join(keys) in names.exact
        if len(run) == 1:
            is_meant = (
                is_exact
                and keys[0].isalpha()
                and not lexicon.disease_words.isdisjoint(_spellings(text, run[0]))
            )
            is_meant &= keys[0] not in lexicon.ambiguous or _has_its_medical_sense(text, run[0])
        else:
            is_meant = is_exact or (ends_a_phrase(text, run[-1].end) and not _counts(text, run))
            is_meant &= any(len(key) > 3 for key in keys)
        bag = root_bag(keys)
        fit = [c for c in concepts if f"{c} {bag}" not in lexicon.unfit and _allows(lexicon, c, gaps)]
        if is_meant and fit:
            yield Named(tuple(fit), (run[0].start, run[-1].end))
        elif tries and (gaps or not is_exact):
            # "Diabetes for 1 year" is not type 1, and is still diabetes.
            for shorter in (run[:-1], run[1:]):
                yield from _diseases(text, shorter, lexicon, tries - 1)


def named_diseases(text: str, words: Sequence[Word], lexicon: Lexicon) -> Iterator[Named]:
    return _diseases(text, words, lexicon, tries=1)
