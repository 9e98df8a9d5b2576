"""Deciding without a model, from what was decided for other patients with similar evidence.

These decisions do not depend on which experts were routed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from expert_router.core.case import Decision, DecisionKind, Evidence
from expert_router.ehr.admissions import admission_cases
from expert_router.ehr.coding import coded
from expert_router.ehr.database import RecordFiles
from expert_router.ehr.lines import RecordFact
from expert_router.text.vocabulary import Vocabulary

LIBRARY_PATIENTS = 200
_DOUBT = 5
"""A sign is taken to have been seen this many more times without the decision."""
_NOT_SIGNS = ("result", "earlier procedure")


@dataclass(frozen=True)
class Tuning:
    """Chosen on the dev patients of the demo, by benchmarks/fit_precedents.py."""

    neighbours: int = 60
    sharpness: float = 2.0
    carried: float = 0.4
    """What a diagnosis gains from being among the patient's own earlier ones."""
    telling: float = 0.6
    """What a decision gains from the single sign that most often goes with it."""
    least: tuple[float, float, float] = (0.5, 0.15, 0.2)
    """The support needed by a diagnosis, a procedure and a medication."""


def _facts(evidence: Iterable[Evidence]) -> list[RecordFact]:
    return [fact for item in evidence for fact in cast(list[RecordFact], (item.data or {}).get("facts", []))]


def _signs(facts: Iterable[RecordFact]) -> set[str]:
    """What two admissions can have in common."""
    return {f"{fact['kind']} {fact['name']}" for fact in facts if fact["kind"] not in _NOT_SIGNS}


def _key(decision: Decision) -> tuple[str, str | None, str]:
    """The same for one diagnosis in either version of ICD."""
    return decision.kind, decision.action, min(decision.codes, default=decision.name)


class _StageIndex:
    """The library's admissions at one stage."""

    def __init__(self, held: list[set[str]], made: list[list[Decision]]) -> None:
        self.vocabulary = Vocabulary.fit(held)
        self.vectors, self.has = self.vocabulary.unit_rows(held), self.vocabulary.counts(held)
        self.decisions = {str(_key(decision)): decision for decisions in made for decision in decisions}
        keys = [{str(_key(decision)) for decision in decisions} for decisions in made]
        self.keys = Vocabulary.fit(keys)
        self.made = self.keys.counts(keys)


class Precedents:
    def __init__(self, database: RecordFiles) -> None:
        self._database, patients = database, []
        held, made = defaultdict[int, list[set[str]]](list), defaultdict[int, list[list[Decision]]](list)
        for case in admission_cases(database, database.patients[:LIBRARY_PATIENTS], []):
            patients.append(case.patient)
            for number, stage in enumerate(case.stages, 1):
                held[number].append(_signs(_facts(item for s in case.stages[:number] for item in s.evidence)))
                made[number].append(
                    [coded(d, database) for d in (stage.reference.decisions if stage.reference else ())]
                )
        self._patients = np.array(patients)
        self._indexes = {number: _StageIndex(held[number], made[number]) for number in held}

    def most_frequent(
        self, patient: str | None, stage: int, kind: DecisionKind, count: int
    ) -> list[Decision]:
        """The baseline, which reads nothing of the patient."""
        index = self._indexes[stage]
        uses = (self._patients != patient).astype(np.float32) @ index.made
        ranked = (index.decisions[index.keys.words[n]] for n in np.argsort(-uses, kind="stable") if uses[n])
        return [decision for decision in ranked if decision.kind == kind][:count]

    def supported(
        self, patient: str | None, stage: int, evidence: Sequence[Evidence], tuning: Tuning
    ) -> list[tuple[float, Decision]]:
        """Each possible decision with its support, the strongest first."""
        index, facts = self._indexes[stage], _facts(evidence)
        # A patient with many admissions counts about once, and this patient not at all.
        _, place, admissions = np.unique(self._patients, return_inverse=True, return_counts=True)
        say = (self._patients != patient) / np.sqrt(admissions[place])
        own = index.vocabulary.unit_rows([sorted(_signs(facts))])
        likeness = (index.vectors @ own.T).toarray().ravel() * (say > 0)
        likeness[np.argsort(-likeness, kind="stable")[tuning.neighbours :]] = 0
        votes = say * likeness**tuning.sharpness
        support = votes @ index.made / max(votes.sum(), 1e-9)
        with_sign = index.has[:, own.indices].toarray().T * say
        shares = (with_sign @ index.made) / (with_sign.sum(axis=1, keepdims=True) + _DOUBT)
        support += tuning.telling * shares.max(axis=0, initial=0)
        scored = {
            key: (float(s), index.decisions[key]) for key, s in zip(index.keys.words, support, strict=True)
        }
        for earlier in (fact for fact in facts if fact["kind"] == "earlier diagnosis"):
            decision = coded(
                Decision(kind="diagnosis", name=earlier["name"], codes=(earlier["code"],)), self._database
            )
            known = (
                support[index.keys.numbers[key]]
                if (key := str(_key(decision))) in index.keys.numbers
                else 0.0
            )
            scored[key] = (float(known) + tuning.carried, decision)
        ongoing = {fact["name"]: fact["ongoing"] for fact in facts if fact["kind"] == "drug"}
        return [
            (strength, decision)
            for strength, decision in sorted(scored.values(), key=lambda pair: -round(pair[0], 6))
            if decision.action is None or (decision.action == "stop") == ongoing.get(decision.name, False)
        ]


@lru_cache(1)
def load_precedents(database: RecordFiles) -> Precedents:
    return Precedents(database)
