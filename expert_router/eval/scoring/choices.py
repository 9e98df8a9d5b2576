"""What speaks for each candidate being a text's conclusion, and for the text having one at all."""

import math
import re
from collections import Counter

from expert_router.eval.scoring.candidates import CandidateName, CandidateNames
from expert_router.eval.scoring.extent import is_bare
from expert_router.eval.scoring.phrases import PhrasedText
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.text.negation import Status
from expert_router.text.words import word_keys

Features = dict[str, float]

_GENERALITY = re.compile(
    r"\b(?:can|may|includes?|if|should|used|people|patients|side effects?|usually|often|commonly|you)\b",
    re.IGNORECASE,
)
_TAKEN_BACK = re.compile(
    r" (?:would|might|may) (?:be|seem|look) (?:\w{1,12} ){0,3}(?:obvious|tempting)[\w ]{0,30},? but\b"
    r"| (?:is|was|seems|seemed) tempting,? but\b",
    re.IGNORECASE,
)
_ARGUING = {
    "answer",
    "likely",
    "points",
    "explains",
    "speaker",
    "so",
    "this",
    "past",
    "person",
    "shows",
    "than",
}
_FILLERS = (":", "is", "was", "•", "|", "could", "with", "as", ",", "(")
_IN_A_PLAIN_LIST = {",", ";", "•", "and", "past", "illness", "words"}
_NOT_THE_ANSWER = {"other", "rejected", "past", "plan", "not", "due"}
_ABOUT_THE_CASE = ("this", "has", "person")


def explicitness(candidate: CandidateName) -> int:
    """2 after "the diagnosis is", 1 after "most likely", and otherwise 0."""
    lead_in = [cue for cue in candidate.before if cue not in _FILLERS]
    if not lead_in and candidate.place <= 1:
        lead_in = sorted(candidate.heading - set(_FILLERS))
    if _NOT_THE_ANSWER.intersection(lead_in[:3]) or candidate.status < Status.PRESENT:
        return 0
    firm = [cue for cue in lead_in if cue not in _ABOUT_THE_CASE]
    if "answer" in firm[:1] or firm[:2] == ["likely", "answer"]:
        return 2
    if "revision" in candidate.earlier and {"likely", "speaker", "points", "this"} & set(lead_in[:1]):
        return 2
    is_summed_up = "summary" in candidate.earlier and firm[:1] in (["likely"], ["points"], ["summary"])
    return int(firm[:2] == ["likely", "most"] or is_summed_up)


def _is_set_aside(candidate: CandidateName, phrased: PhrasedText) -> bool:
    """It stands under a heading of what was rejected, or is raised only to be taken back."""
    end = phrased.context.sentences[candidate.sentence][1]
    is_rejected = "rejected" in candidate.heading and "•" in candidate.earlier
    return is_rejected or bool(_TAKEN_BACK.match(phrased.text, candidate.span[1], end))


class Choices:
    def __init__(self, phrased: PhrasedText, ontology: Ontology) -> None:
        self.phrased = phrased
        found = CandidateNames(phrased, ontology)
        self.rankings = [
            entries
            for entries in found.lists
            if 2 * sum(entry.is_illness for entry in entries) > len(entries)
            and not _is_set_aside(entries[0], phrased)
        ]
        self._ranked = {entry.span for entries in self.rankings for entry in entries}
        withdrawn = {
            candidate.diseases: candidate.span
            for candidate in found.all
            if candidate.status <= Status.UNLIKELY
            and candidate.is_the_patients
            and candidate.disease_share > 0.9
            and "past" not in candidate.before
        }
        self.candidates = [
            candidate
            for candidate in found.all
            if candidate.status >= Status.POSSIBLE
            and candidate.is_the_patients
            and not candidate.reports_nothing
            and not _is_set_aside(candidate, phrased)
            and not (
                candidate.disease_share > 0.9
                and not candidate.place
                and withdrawn.get(candidate.diseases, (0, 0)) > candidate.span
            )
        ]
        self._first = found.all[0] if found.all else None
        self._first_illness = next((candidate for candidate in self.candidates if candidate.is_illness), None)
        self._mentions = Counter(candidate.diseases for candidate in self.candidates)
        self._highest = max((c.percent or 0 for c in self.candidates if c.is_illness), default=0)
        self._cues = {cue for c in found.all for cue in (*c.before, *c.after) if cue in _ARGUING}
        self._is_general = [
            bool(_GENERALITY.search(phrased.text, *span)) for span in phrased.context.sentences
        ]
        self._sentences = len(phrased.context.sentences)
        self.opens_with_a_name = self._first is not None and is_bare(phrased, self._first)
        self._denials = sum(c.status == Status.ABSENT or c.reports_nothing for c in found.all) / max(
            1, len(found.all)
        )

    @property
    def is_one_phrase(self) -> bool:
        """Whether the text is one sentence, with no verb, that does not open with a denial."""
        return self.opens_with_a_name and self._sentences == 1 and self._first in self.candidates

    @property
    def listed(self) -> list[frozenset[str]]:
        """The words of each entry, if the text lists problems and says nothing of how they are linked."""
        entries = [c for c in self.candidates if c.is_illness or c.sign_share > 0.5]
        if any({*c.before, *c.after, *c.heading} - _IN_A_PLAIN_LIST for c in entries):
            return []
        return [frozenset(word_keys(self.phrased.text[slice(*c.span)])) for c in entries]

    def of_concluding(self, best: CandidateName) -> Features:
        """Whether the text concludes depends on the whole of it, and on its best candidate."""
        illnesses = [candidate for candidate in self.candidates if candidate.is_illness]
        return self.of(best) | {
            "bias": 1.0,
            "sentences": math.log(max(self._sentences, 1)),
            "denials": self._denials,
            "generalities": any(self._is_general) / self._sentences,
            "illnesses": math.log1p(len(illnesses)),
            "signs": math.log1p(sum(candidate.sign_share > 0.5 for candidate in self.candidates)),
            "any illness": bool(illnesses),
            **{f"text has {cue}": 1.0 for cue in self._cues},
        }

    def of(self, candidate: CandidateName) -> Features:
        nearest = next((cue for cue in candidate.before if cue not in _FILLERS), "nothing")
        opens, is_ranked = candidate is self._first, candidate.span in self._ranked
        opens_named = opens and self.opens_with_a_name
        is_alone = not set(candidate.before + candidate.after) - set(_FILLERS)
        features: Features = {
            "in Mondo": bool(candidate.diseases),
            "share in Mondo": candidate.disease_share,
            "share in HPO": candidate.sign_share,
            "sounds ill": candidate.sounds_ill,
            "illness": candidate.is_illness,
            "initials": candidate.is_initials,
            "hedged": candidate.status == Status.POSSIBLE,
            "in a general statement": self._is_general[candidate.sentence],
            "bold": candidate.is_bold,
            "named again": bool(candidate.diseases) and self._mentions[candidate.diseases] > 1,
            "first words": opens,
            "first illness": candidate is self._first_illness,
            "opens with a name": opens_named,
            "opens with an illness": opens_named and candidate.is_illness,
            "opens with a sign": opens_named * candidate.sign_share * (self._sentences > 1),
            "opens with a disease": opens_named * candidate.disease_share * (not candidate.before),
            "is the text": opens_named and self._sentences == 1,
            "alone in its sentence": is_alone,
            "in the first sentence": candidate.sentence == 0,
            "in the last sentence": candidate.sentence == self._sentences - 1,
            "first of a ranking": is_ranked and candidate.place == 1,
            "lower in a ranking": is_ranked and candidate.place > 1,
            "within an entry": candidate.is_in_an_entry and not is_ranked,
            "highest percent": bool(self._highest) and candidate.percent == self._highest,
            "lower percent": candidate.percent is not None and candidate.percent < self._highest,
            f"explicit {explicitness(candidate)}": True,
            f"led by {nearest}": True,
            f"just before: {''.join(candidate.before[:1])}": True,
            f"just after: {''.join(candidate.after[:1])}": True,
            **{f"before: {cue}": True for cue in candidate.before[:5]},
            **{f"after: {cue}": True for cue in candidate.after[:5]},
            **{f"earlier: {cue}": True for cue in candidate.earlier},
            **{f"heading: {cue}": True for cue in candidate.heading},
        }
        return {name: float(value) for name, value in features.items() if value}
