"""An expert that needs no model: it ranks the diseases of its own field.

The ranker's priors were fitted mostly on MAC's dev cases, so they favour rare disease and are not prevalence
in a clinic. All knowledge experts share one index, so a sparse run of them measures whether the router finds
the right fields, and not quality per model call.

It ranks the whole evidence afresh each time. Its notes change one thing: a disease that it held and that new
evidence excluded stays out, where otherwise later findings could outweigh the exclusion.
"""

import numpy as np
from numpy.typing import NDArray

from expert_router.core.opinion import Hypothesis, Notes, Opinion, RuledOut
from expert_router.core.protocols import Brief, Context, Profile
from expert_router.core.staging import about_patient
from expert_router.experts.recall import assess
from expert_router.experts.roster import Roster
from expert_router.knowledge.ranker.base import LEADS, Assessment, Clue

_CLUES_SHOWN = 6
_WORTH_REFERRING = 0.1


class KnowledgeExpert:
    def __init__(self, profile: Profile, roster: Roster) -> None:
        self.profile = profile
        self._roster = roster
        self._ontology = roster.knowledge.ontology
        is_specialist = profile.id in roster.ids
        everything = np.ones(self._ontology.disease_count, dtype=bool)
        self._field: NDArray[np.bool_] = (
            roster.owners[roster.ids.index(profile.id)] if is_specialist else everything
        )

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        assessment = assess(self._roster.knowledge, brief.evidence)
        ids = [item.id for item in about_patient(brief.evidence)]
        ruled_out, excluded = self._reconsider(assessment, brief.notes, ids)
        candidates = self._field.copy()
        candidates[excluded] = False
        diseases = assessment.best(LEADS, candidates)
        hypotheses = [
            self._hypothesis(disease, assessment, *clues, ids)
            for disease, clues in zip(diseases, assessment.clues(diseases), strict=True)
        ]
        hypotheses += self._outsiders(assessment, excluded)
        return Opinion(
            hypotheses=tuple(sorted(hypotheses, key=lambda held: -held.probability)[:LEADS]),
            ruled_out=tuple(ruled_out),
            referrals=self._referrals(assessment),
            own_field_only=True,
        )

    def _reconsider(
        self, assessment: Assessment, notes: Notes, ids: list[str]
    ) -> tuple[list[RuledOut], list[int]]:
        """The hypotheses it held that unread evidence excludes, and every disease that it no longer offers.

        An exclusion stands until later evidence names the disease or its gene as found.
        """
        held = [d for hypothesis in notes.hypotheses for d in self._ontology.link(hypothesis.name)[:1]]
        earlier = [d for out in notes.ruled_out for d in self._ontology.link(out.name)[:1]]
        diseases = held + earlier

        def unread(clues: list[Clue]) -> list[Clue]:
            return [clue for clue in clues if clue.decisive and ids[clue.passage] not in notes.seen]

        ruled_out, excluded = [], []
        for disease, (named, denied) in zip(diseases, assessment.clues(diseases), strict=True):
            if unread(named):
                continue
            if disease in earlier:
                excluded.append(disease)
            elif against := unread(denied):
                excluded.append(disease)
                reason = f"{against[0].text} ({ids[against[0].passage]})"
                ruled_out.append(RuledOut(name=self._ontology.labels[disease], reason=reason))
        return ruled_out, excluded

    def _hypothesis(
        self, disease: int, assessment: Assessment, named: list[Clue], denied: list[Clue], ids: list[str]
    ) -> Hypothesis:
        def cited(clues: list[Clue]) -> tuple[str, ...]:
            return tuple(ids[passage] for passage in sorted({clue.passage for clue in clues}))

        return Hypothesis(
            name=self._ontology.labels[disease],
            probability=float(f"{assessment.probabilities[disease]:.4g}"),
            supporting=cited(named),
            opposing=cited(denied),
            findings_for=tuple(clue.text for clue in named[:_CLUES_SHOWN]),
            findings_against=tuple(clue.text for clue in denied[:_CLUES_SHOWN]),
            citations=assessment.citations.get(disease, ()),
        )

    def _outsiders(self, assessment: Assessment, excluded: list[int]) -> list[Hypothesis]:
        """The library's own diagnoses. One whose name fits no field is everybody's."""
        return [
            Hypothesis(
                name=outsider.name,
                probability=float(f"{outsider.probability:.4g}"),
                citations=assessment.citations.get(outsider.name, ()),
            )
            for outsider in assessment.outsiders
            if outsider.disease not in excluded and self._owns(outsider.name)
        ]

    def _owns(self, diagnosis: str) -> bool:
        ids, owners = self._roster.ids, self._roster.owners_of(diagnosis)
        return self.profile.id not in ids or not owners.any() or bool(owners[ids.index(self.profile.id)])

    def _referrals(self, assessment: Assessment) -> tuple[str, ...]:
        """The colleague who owns most of the likely diseases outside its own field."""
        elsewhere = [disease for disease in assessment.leads if not self._field[disease]]
        chances = self._roster.owners[:, elsewhere] @ assessment.probabilities[elsewhere]
        return (self._roster.ids[int(chances.argmax())],) if chances.max() >= _WORTH_REFERRING else ()
