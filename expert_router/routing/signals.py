"""How much a stage calls for each expert, measured without a model."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from expert_router.core.background import compute_aside
from expert_router.core.routing import Situation
from expert_router.core.staging import about_patient
from expert_router.experts.roster import Roster

Column = NDArray[np.float64]

DIFFERENTIAL_SHARE = 0.5
"""What a probability from before the new evidence is worth, against one from after it."""

_REASONS = {
    "knowledge": "owns {lead}, a lead of the knowledge base",
    "differential": "owns {held}, which is on the differential",
    "evidence": "the new evidence reads like its field",
    "systems": "has findings in its systems: {findings}",
    "referrals": "a colleague referred to it",
    "continuity": "already on the case",
}


@dataclass(frozen=True)
class RouterWeights:
    signals: dict[str, float]
    worth_another_expert: float
    """The unclaimed probability for which the adaptive router wakes one more expert."""
    most_useful: list[str]
    """The experts in the order in which each covers most of the dev cases that those before it miss."""


@cache
def shipped_weights() -> RouterWeights:
    return RouterWeights(**json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))


@dataclass(frozen=True)
class Belief:
    """Some diagnoses, their probabilities, and which experts own each."""

    names: list[str]
    owners: NDArray[np.bool_]
    probabilities: Column

    def best_of(self, expert: int) -> str:
        return next((name for name, owned in zip(self.names, self.owners[expert], strict=True) if owned), "")

    def owned(self, besides: list[int] | None = None) -> Column:
        """The probability in each expert's field, less what the experts in `besides` cover."""
        uncovered = ~self.owners[besides or []].any(axis=0)
        return np.asarray(self.owners @ (self.probabilities * uncovered), dtype=np.float64)


@dataclass(frozen=True)
class Signals:
    knowledge: Belief
    """The knowledge base's leads add up to the root of its confidence, so a weak guess steers little."""
    differential: Belief
    others: dict[str, Column]
    findings: list[list[str]]
    """For each expert, the findings in its organ systems, the most telling first."""

    def reason(self, signal: str, expert: int) -> str:
        return _REASONS[signal].format(
            lead=self.knowledge.best_of(expert),
            held=self.differential.best_of(expert),
            findings=", ".join(self.findings[expert][:2]).lower(),
        )

    def unclaimed(self, picked: list[int]) -> Column:
        """The belief in each expert's field that none of those picked owns."""
        return self.knowledge.owned(picked) + DIFFERENTIAL_SHARE * self.differential.owned(picked)

    def columns(self, picked: list[int]) -> dict[str, Column]:
        """Each signal's value for every expert, given those picked already."""
        beliefs = {"knowledge": self.knowledge.owned(), "differential": self.differential.owned()}
        return beliefs | self.others | {"overlap": self.unclaimed([]) - self.unclaimed(picked)}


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
    labels, leads = roster.knowledge.ontology.labels, assessment.leads
    present = sorted(
        reading.present, key=lambda finding: (-roster.knowledge.index.information[finding], finding)
    )
    return Signals(
        Belief(
            [labels[disease] for disease in leads],
            roster.owners[:, leads],
            assessment.probabilities[leads].astype(float) / np.sqrt(assessment.confidence + 1e-9),
        ),
        Belief(
            [candidate.name for candidate in situation.differential],
            np.array(owners, dtype=bool).reshape(-1, len(roster.ids)).T,
            np.array([candidate.probability for candidate in situation.differential]),
        ),
        {
            "evidence": roster.nearness(new_words).astype(float),
            "systems": roster.systems(present).astype(float),
            "referrals": np.array(referred, dtype=float).sum(axis=1) / max(len(opinions), 1),
            "continuity": np.array([expert in consulted for expert in roster.ids], dtype=float),
        },
        [[labels[finding] for finding in present if attended[finding]] for attended in roster.attended],
    )


async def measure_aside(roster: Roster, situation: Situation) -> Signals:
    """`measure` off the event loop, which has other cases' replies to read meanwhile."""
    return await compute_aside(measure, roster, situation)
