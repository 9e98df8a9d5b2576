"""Whether evidence tells the panel anything new."""

import re
from collections.abc import Sequence

from expert_router.core.case import QUESTION, Evidence
from expert_router.core.routing import Routing, Situation
from expert_router.core.staging import NumberedEvidence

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
_TEST_ENDINGS = ("graph", "graphs", "graphy", "graphic", "ogram", "ograms", "scopy")
_FIGURE = re.compile(r"\b(?:fig\.?|figure|panel) ?\w{1,2}\b")
_WORD = re.compile(r"[^\W_]+|[+<>=↑↓±]")
_SENTENCE_END = re.compile(r"[.;!](?!\d)|[。；\n]")
_BLANKS = ("", "n/a", "not applicable")


def _sentences(text: str) -> list[str]:
    return [said for part in _SENTENCE_END.split(text.casefold()) if (said := " ".join(part.split()))]


def _only_names_a_test(sentence: str) -> bool:
    words = set(_WORD.findall(sentence))
    return bool(words & _DOINGS) and all(word.endswith(_TEST_ENDINGS) for word in words - _DOINGS - _NEUTRAL)


def says_nothing(item: Evidence, sees_images: bool) -> bool:
    """It tells only that a test was or was not done, as in "Radiographs were performed."."""
    if item.modality == QUESTION or item.data or (item.image and sees_images):
        return False
    said = _sentences(_FIGURE.sub("", item.text.casefold()))
    return all(sentence in _BLANKS or _only_names_a_test(sentence) for sentence in said)


def repeats(item: Evidence, read: Sequence[Evidence]) -> bool:
    """Word for word, under the same heading. A model would notice the smallest change."""
    alike = [o for o in read if (o.modality, o.image, o.data) == (item.modality, item.image, item.data)]
    return bool(alike) and set(_sentences(item.text)) <= {
        s for other in alike for s in _sentences(other.text)
    }


def unread(situation: Situation) -> tuple[NumberedEvidence, ...]:
    """The evidence that none of the opinions in the differential had."""
    ends = {opinion.read_up_to for opinion in situation.earlier_opinions}
    read = max((place for place, item in enumerate(situation.evidence, 1) if item.id in ends), default=0)
    return situation.evidence[read:]


def nobody(situation: Situation) -> Routing:
    standing = tuple(opinion.expert for opinion in situation.earlier_opinions)
    note = "The evidence says nothing new, so nobody is woken."
    return Routing(experts=(), standing=standing, reasons=dict.fromkeys(standing, STANDS), note=note)
