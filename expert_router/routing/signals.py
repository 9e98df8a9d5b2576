"""How much a stage calls for each expert, measured without a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expert_router.core.case import Evidence
from expert_router.core.display import percent
from expert_router.core.routing import Situation
from expert_router.core.staging import about_patient
from expert_router.experts.recall import assess
from expert_router.experts.roster import Roster
from expert_router.knowledge.ranker.base import Lead
from expert_router.text.language import seems_foreign

Column = NDArray[np.float64]

DIFFERENTIAL_SHARE = 0.5
"""What a probability from before the new evidence is worth, against one from after it."""

_REASONS = {
    "specialty": "the presentation fits its specialty",
    "new referral": "a colleague asked for it, and it has not yet seen the case",
    "knowledge": "{lead} is a candidate ({known_by}, {lead_chance})",
    "differential": "{held} is on the differential",
    "evidence": "the new evidence uses the words of its field",
    "systems": "there are findings in its organ systems: {findings}",
    "referrals": "a colleague referred the case to it",
    "continuity": "it is already on the case",
}
PARTS = {
    "specialty": "How well the patient's story fits the expert's specialty. It decides the first pick.",
    "knowledge": "How likely the knowledge base's ten candidates in its field are.",
    "differential": "How much of the panel's differential lies in its field.",
    "evidence": "How far the new evidence uses the words of its field.",
    "systems": "The share of the findings that lie in its organ systems.",
    "referrals": "The share of the latest opinions that referred the case to it.",
    "new referral": "A colleague asked for it, and it has not yet seen the case. This outweighs the rest.",
    "continuity": "It was consulted at the last stage.",
    "overlap": "Taken away where experts who were picked before it cover the same diagnoses.",
}
"""What each part of a routing score measures, for a reader."""


@dataclass(frozen=True)
class Belief:
    """Some diagnoses, their probabilities, and which experts own each."""

    names: list[str]
    owners: NDArray[np.bool_]
    probabilities: Column

    def best_of(self, expert: int) -> tuple[str, float]:
        """The first diagnosis in the expert's field, and its probability."""
        owned = np.flatnonzero(self.owners[expert])
        return (self.names[owned[0]], float(self.probabilities[owned[0]])) if len(owned) else ("", 0.0)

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
    model_has_spoken: bool
    newly_referred: NDArray[np.bool_]
    """Those whom a model has asked for, and who have not yet been on the case."""
    knowledge_divisor: float = 1.0
    """What the knowledge base's own probabilities were divided by."""
    from_library: frozenset[str] = frozenset()
    """The leads that a library or lessons support."""

    def reason(self, signal: str, expert: int) -> str:
        lead, weight = self.knowledge.best_of(expert)
        return _REASONS[signal].format(
            lead=lead,
            known_by="knowledge base" + " with library or lessons" * (lead in self.from_library),
            lead_chance=percent(weight * self.knowledge_divisor),
            held=self.differential.best_of(expert)[0],
            findings=", ".join(self.findings[expert][:2]).lower(),
        )

    def unclaimed(self, picked: list[int]) -> Column:
        """The belief in each expert's field that none of those picked owns."""
        if self.model_has_spoken:
            return self.differential.owned(picked)
        return self.knowledge.owned(picked) + DIFFERENTIAL_SHARE * self.differential.owned(picked)

    def columns(self, picked: list[int]) -> dict[str, Column]:
        """Each signal's value for every expert, given those picked already."""
        beliefs = {"knowledge": self.knowledge.owned(), "differential": self.differential.owned()}
        overlap = self.unclaimed([]) - self.unclaimed(picked)
        if self.model_has_spoken:
            overlap[self.others["referrals"] > 0] = 0
        return beliefs | self.others | {"overlap": overlap}


def is_foreign(evidence: Sequence[Evidence]) -> bool:
    return seems_foreign(" ".join(item.text for item in about_patient(evidence)))


def _differential(roster: Roster, situation: Situation, by_model: bool) -> Belief:
    """A model's adds up to 1, so that even an unsure one outweighs the knowledge base."""
    just_said = [held for opinion in situation.discussion for held in opinion.hypotheses] if by_model else []
    candidates = sorted(just_said, key=lambda held: -held.probability) or situation.differential
    owners = [roster.owners_of(candidate.name) for candidate in candidates]
    probabilities = np.array([candidate.probability for candidate in candidates])
    return Belief(
        [candidate.name for candidate in candidates],
        np.array(owners, dtype=bool).reshape(-1, len(roster.ids)).T,
        probabilities / max(probabilities.sum(), 1e-9) if by_model else probabilities,
    )


def _knowledge(roster: Roster, leads: Sequence[Lead], divisor: float) -> Belief:
    owners = [
        roster.owners_of(lead.name) if lead.is_outsider else roster.owners[:, lead.disease] for lead in leads
    ]
    return Belief(
        [lead.name for lead in leads],
        np.array(owners, dtype=bool).reshape(-1, len(roster.ids)).T,
        np.array([lead.probability for lead in leads]) / divisor,
    )


def measure(
    roster: Roster, situation: Situation, specialty: Callable[[Sequence[Evidence]], Column]
) -> Signals:
    """`specialty` gives each expert's chance of being the one that some evidence calls for."""
    opinions = situation.earlier_opinions + situation.discussion
    by_models = [opinion for opinion in opinions if not opinion.own_field_only]
    # The knowledge base reads only English, and what it finds in another language is noise.
    readable = () if by_models and is_foreign(situation.evidence) else situation.evidence
    assessment = assess(roster.knowledge, readable)
    reading = assessment.reading
    is_new = [item in situation.new_evidence for item in about_patient(readable)]
    new_passages = [passage for passage, new in zip(reading.passages, is_new, strict=True) if new]
    new_words = [word for passage in new_passages for sentence in passage.affirmed for word in sentence]
    referred = [[expert in opinion.referrals for opinion in opinions] for expert in roster.ids]
    called = {*situation.notes, *situation.consulted}
    wanted = {expert for opinion in by_models for expert in opinion.referrals} - called
    consulted = {opinion.expert for opinion in situation.earlier_opinions}
    labels = roster.knowledge.ontology.labels
    present = sorted(
        reading.present, key=lambda finding: (-roster.knowledge.index.information[finding], finding)
    )
    divisor = np.sqrt(assessment.confidence + 1e-9)
    return Signals(
        _knowledge(roster, assessment.named_leads if readable else [], divisor),
        _differential(roster, situation, bool(by_models)),
        {
            # Mondo files leukaemia under bone too, so this decides among the owners of a model's diagnosis.
            "specialty": np.sqrt(specialty(readable)) if by_models else np.zeros(len(roster.ids)),
            "evidence": roster.nearness(new_words).astype(float),
            "systems": roster.systems(present).astype(float),
            "referrals": np.array(referred, dtype=float).sum(axis=1) / max(len(opinions), 1),
            "continuity": np.array([expert in consulted for expert in roster.ids], dtype=float),
        },
        [[labels[finding] for finding in present if attended[finding]] for attended in roster.attended],
        bool(by_models),
        np.array([expert in wanted for expert in roster.ids]),
        float(divisor),
        frozenset(name if isinstance(name, str) else labels[name] for name in assessment.citations),
    )
