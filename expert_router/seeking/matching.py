"""How well an item answers a request. No model is asked, and a test is never found by its result."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import fuzz

from expert_router.seeking.items import Item
from expert_router.seeking.meaning import Lineage, Meaning, request_meaning, within, without_sample
from expert_router.text.encoder import Vectors, load_encoder

GOOD_ENOUGH = 0.45

_FOR_THE_ANSWER = re.compile(
    r"diagnos[ei]s|\beverything\b|\banything else\b|\b(?:all|every|whole|entire)\b"
    r"|\banswer\b|what(?: is|.s) wrong",
    re.IGNORECASE,
)
_TO_THE_PATIENT = re.compile(
    r"^(?:(?:do|did|have|are|were) you\b(?! (?:have )?(?:the|an?) )"
    r"|(?:does|has|did|is) (?:he|she|the patient)\b"
    r"|when|how|ask\b|any\b|tell me)|\byour\b|\bdescri(?:be|ption)\b|\?$",
    re.IGNORECASE,
)
_OF_THE_BODY = re.compile(
    r"\b(?:(?:look|feel|check|assess|test|watch)(?:ing)? (?:\w+ ){0,3}(?:for|at)|is there|are there)\b",
    re.IGNORECASE,
)
_OF_A_SAMPLE = re.compile(
    r"\b(?:serum|plasma|levels?|concentration|assay|titers?|titres?|send|draw|panel)\b", re.IGNORECASE
)
_HISTORY, _EXAMINATION, _LABORATORY = "history", "examination", "laboratory tests"
_ANSWER_ANY_PART = (_HISTORY, _EXAMINATION, "biopsy", "genetic testing")
"""An item that is just "history" answers any question of history. One that is just "imaging" is no MRI."""
_SITED = (_EXAMINATION, "imaging", "biopsy")
_REGIONS = ("head", "neck", "chest", "abdomen", "pelvis")
_VAGUE = (_LABORATORY, "antibodies", "hormones", "serology", "PCR")
_TOO_BROAD = ((_LABORATORY,), ("imaging",), ("endoscopy",), ("function tests",))
_BLOOD = frozenset({("blood",)})
_NEAR_HEADING, _NEAR_SENTENCE, _NEAR_ANSWER = 0.6, 0.45, 0.2
"""The least cosine: with a test's heading, a bedside sentence, or one that the request is aimed at."""


def asks_for_the_answer(request: str) -> bool:
    """For the diagnosis or for everything, rather than for any enquiry."""
    return bool(_FOR_THE_ANSWER.search(request)) and not request_meaning(request).enquiries


def _kind_fit(asked: Lineage, item: Item) -> float:
    named = item.title.enquiries
    roots = {path[0] for path in named}
    # What an item merely mentions counts only within its own kind: a history that recalls a scan is no scan.
    kin = roots | ({"flow cytometry", "genetic testing"} if "biopsy" in roots else set())
    mentioned = {path for path in item.body.enquiries if path[0] in kin}
    parts = sum(within(path, asked) for path in named | mentioned)
    if asked in named:
        return 1.0 if item.is_named else 0.6
    if asked == (_EXAMINATION,) and all("vital signs" in path for path in named):
        return 0.5
    if any(within(path, asked) for path in named):
        return 0.75 + 0.02 * min(parts, 5)
    if parts:
        return 0.65 + 0.03 * min(parts, 5)
    # "The blood count was normal" answers for any of its parts.
    panel = asked[:-1]
    if asked[0] == _LABORATORY and panel[1:] and panel[-1] not in (*_VAGUE, "microbiology", "chemistry"):
        return 0.5 * ({path for path in named | mentioned if within(path, panel)} == {panel})
    is_general = item.is_bedside or not item.title.words
    if asked[0] in _ANSWER_ANY_PART and is_general and any(within(asked, path) for path in named):
        return 0.5
    return 0.3 if asked[0] == _HISTORY and _HISTORY in roots else 0.0


def _overlap(asked: frozenset[Lineage], held: frozenset[Lineage]) -> float:
    if asked & held:
        return 1.0
    return 0.6 if any(within(a, h) or within(h, a) for a in asked for h in held) else 0.0


def _place_fit(kind: Lineage, asked: Meaning, item: Item) -> float:
    """A bonus for the right site or specimen. The wrong one rules the item out."""
    if kind[0] == _LABORATORY:
        if kind[-1] == "cultures" and asked.sites and item.title.sites | item.title.specimens:
            return 0.3 if _overlap(asked.sites, item.title.sites) else -1.0
        wanted, held = (meaning.specimens - {("blood",)} for meaning in (asked, item.title))
        if wanted:
            return 0.3 if wanted & held else 0.1 if wanted & item.body.specimens else -1.0
        return (
            (-1.0 if asked.specimens else -0.25) if held and ("blood",) not in item.title.specimens else 0.0
        )
    if kind[0] == "flow cytometry" and asked.specimens and item.title.sites:
        return -1.0 * (not asked.specimens & item.title.specimens)
    if kind[0] not in _SITED or not asked.sites:
        return 0.0
    if fit := _overlap(asked.sites, item.title.sites):
        return 0.3 * fit
    if item.title.sites and kind[0] != _EXAMINATION:
        return -1.0
    if fit := _overlap(asked.sites, item.body.sites):
        return 0.15 * fit - 0.3 * bool(item.title.sites)
    # "Biopsy of the omentum" names a site too, though not one that is listed.
    names_another = item.title.sites or (
        kind[0] == "biopsy"
        and (item.body.sites or item.title.specimens or (item.title.words and not item.evidence.topic))
    )
    return (
        -1.0
        if names_another or (kind[0] == "imaging" and any(s[0] in _REGIONS for s in item.body.sites))
        else -0.1 * bool(item.body.sites)
    )


def _is_among(word: str, words: frozenset[str]) -> bool:
    """A long word may be misspelt."""
    return word in words or (len(word) > 5 and any(fuzz.ratio(word, other) >= 85 for other in words))


def _share_of_words(asked: Meaning, item: Item) -> float:
    in_body = item.body.words if item.is_bedside or asked.enquiries else frozenset()
    found = sum(
        1.0 if _is_among(word, item.title.words) else 0.8 * (_is_among(word, item.names) or word in in_body)
        for word in asked.words
    )
    return found / max(len(asked.words), 1)


def _fit(asked: Meaning, item: Item) -> float:
    words, found = _share_of_words(asked, item), []
    for kind in asked.enquiries:
        # In "myositis antibodies" or "ceruloplasmin blood test", the other words say which is meant.
        is_specified = asked.words or any(other != kind and other[0] == kind[0] for other in asked.enquiries)
        is_vague = kind[-1] in _VAGUE and is_specified and not words
        if (fit := _kind_fit(kind, item)) and not is_vague:
            found.append(max(fit + _place_fit(kind, asked, item), 0.0))
    if found:
        return max(found) + 0.1 * (sum(found) - max(found)) + 0.35 * words * bool(max(found))
    if asked.enquiries:
        named = len(asked.words & item.names) / max(len(asked.words), 1)
        return 0.9 * named * all(kind[-1] in (*_VAGUE, "cultures") for kind in asked.enquiries)
    place = max(
        _overlap(asked.sites, item.title.sites),
        _overlap(asked.specimens - {("blood",)}, item.title.specimens),
    )
    return (0.8 if item.is_bedside else 1.1) * words + (0.2 if asked.words else 0.5) * place


def _bedside_roots(request: str, asked: Meaning) -> set[str]:
    """Whether it is put to the patient, or is a look at them."""
    if asked.enquiries:
        return {kind[0] for kind in asked.enquiries} & {_HISTORY, _EXAMINATION}
    if _OF_THE_BODY.search(request):
        return {_EXAMINATION}
    return {_HISTORY} if _TO_THE_PATIENT.search(request) else set()


def _nearness(request: str, items: Sequence[Item]) -> list[float]:
    """The best cosine with each item's heading or, at the bedside, with any of its sentences."""
    texts = [[item.heading or item.label, *(item.sentences if item.is_bedside else ())] for item in items]
    asked = embedded((request,))[0]
    return [float((embedded(tuple(own)) @ asked).max()) for own in texts]


def _nearness_within(request: str, asked: Meaning, item: Item) -> float:
    """For an item that is headed more broadly than the request, as "Viral serology" is."""
    broader = [
        path for path in item.title.enquiries if item.is_named and path[-1] not in (_LABORATORY, "imaging")
    ]
    if not any(
        k != p and within(k, p) and _place_fit(k, asked, item) >= 0 for k in asked.enquiries for p in broader
    ):
        return 0.0
    if any(within(path, p) and path != p for path in item.body.enquiries for p in broader):
        return 0.0
    return float((embedded(tuple(item.sentences)) @ embedded((request,))[0]).max(initial=0))


@lru_cache(1024)
def embedded(texts: tuple[str, ...]) -> Vectors:
    return load_encoder().encode(texts)


def fits(request: str, items: Sequence[Item]) -> list[float]:
    """For each item. Below `GOOD_ENOUGH` it is not what was asked for."""
    asked = without_sample(request_meaning(request))
    roots = _bedside_roots(request, asked)
    # "The aspirin level" is no question of history, however often that mentions aspirin.
    is_a_test = not roots and bool(_OF_A_SAMPLE.search(request))
    found = [0.0 if is_a_test and item.is_bedside else _fit(asked, item) for item in items]
    is_settled = (asked.enquiries and not (roots and asked.words)) or any(
        fit >= GOOD_ENOUGH and not item.is_bedside for fit, item in zip(found, items, strict=True)
    )
    if asked.enquiries and not roots and max(found, default=1) < GOOD_ENOUGH:
        return [_nearness_within(request, asked, item) for item in items]
    if is_settled or not (asked.words or roots):
        return found
    for place, (item, cosine) in enumerate(zip(items, _nearness(request, items), strict=True)):
        is_addressed = any(path[0] in roots for path in item.title.enquiries)
        least = _NEAR_ANSWER if is_addressed else _NEAR_SENTENCE if item.is_bedside else _NEAR_HEADING
        if cosine >= least and (is_addressed or not asked.enquiries) and not (is_a_test and item.is_bedside):
            found[place] = max(0.6 * found[place], 0.3) + cosine + 0.1 * is_addressed
    return found


def _is_of_the_place(kind: Lineage, asked: Meaning, test: Meaning) -> bool:
    """A laboratory test that names no specimen is of blood. A culture or a PCR can be of anything."""
    if kind[0] != _LABORATORY:
        return kind[0] not in _SITED or not asked.sites or bool(_overlap(asked.sites, test.sites))
    if "microbiology" in kind and not (asked.specimens or asked.sites):
        return True
    if kind[-1] == "cultures" and asked.sites and not asked.specimens:
        return bool(_overlap(asked.sites, test.sites))
    return bool((asked.specimens or _BLOOD) & (test.specimens or _BLOOD))


def reports(asked: Meaning, item: Item) -> bool:
    """Whether the item's text gives a result of the test, whatever its heading says."""
    return any(
        within(path, kind) and _is_of_the_place(kind, asked, test)
        for kind in asked.enquiries
        if kind[-1] not in _VAGUE and kind[0] not in (_HISTORY, _EXAMINATION)
        for test in item.reported
        for path in test.enquiries
    )


def covers(asked: Meaning, item: Item) -> bool:
    """Whether the item's description lists the test, or a group that it belongs to."""
    return any(
        within(kind, path)
        and (path[-1] == "microbiology" or _is_of_the_place(kind, asked, test) or _is_anywhere(kind, item))
        for kind in asked.enquiries
        for test in (replace(test, sites=test.sites or item.title.sites) for test in item.listed)
        for path in test.enquiries
        if path not in _TOO_BROAD
    )


def _is_anywhere(kind: Lineage, item: Item) -> bool:
    return kind[0] == _EXAMINATION and not item.title.sites
