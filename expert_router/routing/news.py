"""Whether evidence tells the panel anything new."""

import re
from collections.abc import Collection, Sequence

from expert_router.core.case import QUESTION, Evidence
from expert_router.core.routing import Routing, Situation
from expert_router.core.staging import NumberedEvidence, about_patient
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.knowledge.ranker.index import stems

STANDS = "has nothing new to read, so its opinion stands"


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_DOINGS = _words("""
    performed done obtained taken ordered requested sent carried conducted collected drawn pending awaited
    scheduled arranged planned undertaken underwent undergone available unavailable provided shown
""")
_NEUTRAL = _words("""
    a an the of and or for to in on at with without was were is are has have had been be being will not no
    also then subsequently later further additional other more repeat routine initial follow up out yet
    still he she they his her patient s this case time admission day next left right both upper lower
    plain contrast enhanced test tests testing study studies exam examination examinations investigation
    investigations workup work evaluation assessment analysis analyses result results sample samples
    specimen specimens information data image images imaging picture photograph figure fig scan scans film
    films panel panels screening screen x ray rays xray xrays ct mri mr pet ecg ekg eeg emg computed
    magnetic resonance ultrasound echo doppler biopsy biopsies culture cultures smear stain staining swab
    swabs urinalysis serology histology pathology histopathology cytology lab labs laboratory diagnostic
    genetic physical lumbar puncture blood urine stool serum sputum csf head brain neck chest thorax
    abdomen abdominal pelvis pelvic spine skull cranial heart cardiac lung lungs liver kidney kidneys
    renal skin bone marrow muscle eye eyes arm forearm hand hands wrist elbow shoulder hip leg knee ankle
    foot feet whole body
""")
"""No word here can state a result. A sentence with any other word counts as news, so none is missed."""
_FILLERS = frozenset(stems("he she the a an patient has had is was and with also still"))
_TEST_ENDINGS = ("graph", "graphs", "graphy", "graphic", "ogram", "ograms", "scopy")
_FIGURE = re.compile(r"\b(?:fig\.?|figure|panel) ?\w{1,2}\b")
_WORD = re.compile(r"[^\W_]+|[+<>=↑↓±]")
_SENTENCE_END = re.compile(r"[.;!](?!\d)|[。；\n]")
_VALUE_SIDE_OR_DENIAL = re.compile(
    r"[\d+<>]|[^\x00-\xff]|\b(?:left|right|no|not|now|again|without|(?:ab)?normal|positive|negative)\b",
    re.I,
)
_BLANKS = ("", "n/a", "not applicable")


def _sentences(text: str) -> list[str]:
    return [said for part in _SENTENCE_END.split(text.casefold()) if (said := " ".join(part.split()))]


def _only_names_a_test(sentence: str) -> bool:
    words = set(_WORD.findall(sentence))
    return bool(words & _DOINGS) and all(word.endswith(_TEST_ENDINGS) for word in words - _DOINGS - _NEUTRAL)


def says_nothing(item: Evidence, sees_images: bool) -> bool:
    """It tells only that a test was or was not done, as in "Radiographs were performed."."""
    if item.modality == QUESTION or item.data or item.terms or (item.image and sees_images):
        return False
    said = _sentences(_FIGURE.sub("", item.text.casefold()))
    return all(sentence in _BLANKS or _only_names_a_test(sentence) for sentence in said)


def _besides_text(item: Evidence) -> tuple[object, ...]:
    return item.modality, item.image, item.data, item.terms


def _repeats(item: Evidence, read: Sequence[Evidence]) -> bool:
    """Word for word, under the same heading."""
    alike = [other for other in read if _besides_text(other) == _besides_text(item)]
    return bool(alike) and set(_sentences(item.text)) <= {
        s for other in alike for s in _sentences(other.text)
    }


def restates(
    knowledge: KnowledgeBase, evidence: Sequence[NumberedEvidence], seen: Collection[str], new_words: float
) -> bool:
    """The unseen evidence holds no new or changed finding, and at most that share of new words."""
    facts = about_patient(evidence)
    if not seen or any(item.image or not about_patient([item]) for item in evidence if item.id not in seen):
        return False
    passages = knowledge.assess(evidence).reading.passages
    read, new = (
        [p for p, item in zip(passages, facts, strict=True) if (item.id in seen) == was]
        for was in (True, False)
    )
    known, told = ({(m.concepts, m.status) for p in side for m in p.mentions} for side in (read, new))
    old_words, words = ({word for p in side for word in stems(p.text)} for side in (read, new))
    return told <= known and len(words - old_words - _FILLERS) <= new_words * len(words)


def is_news_to_a_model(knowledge: KnowledgeBase, situation: Situation, sees_images: bool) -> bool:
    """A model reads more than findings, so a rewording is old only if it has nothing else to change."""
    unseen = unread(situation)
    read = situation.evidence[: len(situation.evidence) - len(unseen)]
    new = tuple(item for item in unseen if not says_nothing(item, sees_images) and not _repeats(item, read))
    if any(item.data or _VALUE_SIDE_OR_DENIAL.search(item.text) for item in new):
        return True
    return bool(new) and not restates(knowledge, read + new, {item.id for item in read}, new_words=0)


def unread(situation: Situation) -> tuple[NumberedEvidence, ...]:
    """The evidence that none of the opinions in the differential had."""
    ends = {opinion.read_up_to for opinion in situation.earlier_opinions}
    read = max((place for place, item in enumerate(situation.evidence, 1) if item.id in ends), default=0)
    return situation.evidence[read:]


def nobody(situation: Situation) -> Routing:
    standing = tuple(opinion.expert for opinion in situation.earlier_opinions)
    note = "The evidence says nothing new, so nobody is woken."
    return Routing(experts=(), standing=standing, reasons=dict.fromkeys(standing, STANDS), note=note)
