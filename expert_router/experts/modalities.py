"""Agents who each read one kind of evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from expert_router.core.case import QUESTION, SETTING, Evidence
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Brief, Context, Expert, Profile
from expert_router.core.staging import NumberedEvidence

_FOR_EVERYONE = (QUESTION, SETTING)


def modalities_of(evidence: Iterable[Evidence]) -> tuple[str, ...]:
    """In order of arrival."""
    return tuple(dict.fromkeys(item.modality for item in evidence if item.modality not in _FOR_EVERYONE))


def only(evidence: Sequence[NumberedEvidence], *modalities: str) -> tuple[NumberedEvidence, ...]:
    return tuple(item for item in evidence if item.modality in (*modalities, *_FOR_EVERYONE))


def modality_profile(modality: str) -> Profile:
    """A modality is the user's text, so the prompt shows it only where the evidence quotes it."""
    return Profile(id=modality, field="one kind of evidence", attends_to="that kind, and are shown no other")


@dataclass
class ModalityExpert:
    expert: Expert
    profile: Profile

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        own = brief.model_copy(update={"evidence": only(brief.evidence, self.profile.id)})
        return await self.expert.consult(own, context)
