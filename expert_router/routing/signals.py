"""How much a stage calls for each expert, measured without a model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expert_router.cases.staging import about_patient
from expert_router.experts.roster import Roster
from expert_router.routing.protocol import Situation

Column = NDArray[np.float64]

REASONS = {
    "knowledge": "owns diseases that fit the findings",
    "differential": "owns part of the current differential",
    "evidence": "the new evidence is in its language",
    "systems": "the findings lie in its organ systems",
    "referrals": "a colleague referred to it",
    "continuity": "already on the case",
}


@dataclass(frozen=True)
class Belief:
    """Some diagnoses, their probabilities, and which experts own each."""

    owners: NDArray[np.bool_]
    probabilities: Column

    def owned(self, besides: list[int] | None = None) -> Column:
        """The probability in each expert's field, less what the experts in `besides` cover."""
        uncovered = ~self.owners[besides or []].any(axis=0)
        return np.asarray(self.owners @ (self.probabilities * uncovered), dtype=np.float64)


@dataclass(frozen=True)
class Signals:
    knowledge: Belief
    """The knowledge base's leads. Their probabilities are calibrated, so a weak guess steers little."""
    differential: Belief
    others: dict[str, Column]

    def columns(self, picked: list[int]) -> dict[str, Column]:
        """Each signal's value for every expert, given those picked already."""
        beliefs = {"knowledge": self.knowledge, "differential": self.differential}
        overlap = np.sum([belief.owned() - belief.owned(picked) for belief in beliefs.values()], axis=0)
        return {name: belief.owned() for name, belief in beliefs.items()} | self.others | {"overlap": overlap}


def measure(roster: Roster, situation: Situation) -> Signals:
    assessment = roster.knowledge.assess(situation.evidence)
    reading = assessment.reading
    is_new = [item in situation.new_evidence for item in about_patient(situation.evidence)]
    new_passages = [passage for passage, new in zip(reading.passages, is_new, strict=True) if new]
    new_words = [word for passage in new_passages for sentence in passage.affirmed for word in sentence]
    opinions = situation.earlier_opinions + situation.discussion
    referred = [[expert in opinion.referrals for opinion in opinions] for expert in roster.ids]
    consulted = {opinion.expert for opinion in situation.earlier_opinions}
    owners = [roster.owners_of(candidate.name) for candidate in situation.differential]
    return Signals(
        Belief(roster.owners[:, assessment.leads], assessment.probabilities[assessment.leads].astype(float)),
        Belief(
            np.array(owners, dtype=bool).reshape(-1, len(roster.ids)).T,
            np.array([candidate.probability for candidate in situation.differential]),
        ),
        {
            "evidence": roster.nearness(new_words).astype(float),
            "systems": roster.systems(sorted(reading.present)).astype(float),
            "referrals": np.array(referred, dtype=float).sum(axis=1) / max(len(opinions), 1),
            "continuity": np.array([expert in consulted for expert in roster.ids], dtype=float),
        },
    )
