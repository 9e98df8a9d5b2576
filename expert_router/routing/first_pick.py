"""Which expert to call first on some evidence, judged without a language model."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from expert_router.core.case import Evidence
from expert_router.experts.recall import assess
from expert_router.experts.roster import Roster
from expert_router.knowledge.ranker.index import stems
from expert_router.routing.first_pick_cues import Column, CueMatcher, cue_matcher, cues_of, shipped_cues
from expert_router.routing.first_pick_story import story
from expert_router.text.encoder import DEFAULT_ENCODER

_ENCODED_WORDS = 70
_INFANT_UNDER_YEARS = 2


@cache
def first_pick_weights() -> dict[str, float]:
    return dict(json.loads(Path(__file__).with_name("first_pick_weights.json").read_text("utf-8")))


def first_pick_version() -> str:
    """A digest of the weights, the cues and the encoder's name."""
    shaping = json.dumps([first_pick_weights(), shipped_cues(), DEFAULT_ENCODER], sort_keys=True)
    return hashlib.sha256(shaping.encode()).hexdigest()[:12]


class FirstPick:
    """A conditional logit. All experts share its weights, so it serves any roster."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster

    @cached_property
    def _matcher(self) -> CueMatcher:
        return cue_matcher(tuple(cues_of(profile) for profile in self._roster.profiles))

    def _share(self, trait: str) -> Column:
        owners = self._roster.owners
        having = owners & (self._roster.knowledge.index.traits[trait] > 0)
        return np.asarray(having.sum(axis=1) / np.maximum(owners.sum(axis=1), 1))

    def _known(self, shares: NDArray[np.floating]) -> Column:
        """The knowledge base knows nothing of a field without `branches`, so that one counts as average."""
        roots = np.sqrt(shares.astype(float))
        has_branches = [bool(profile.branches) for profile in self._roster.profiles]
        return np.asarray(np.where(has_branches, roots, np.maximum(roots, roots.mean())))

    def features(self, evidence: Sequence[Evidence]) -> dict[str, Column]:
        """Each measure for every expert, or none if the evidence has no words about the patient."""
        roster, words = self._roster, story(evidence)
        if not words:
            return {}
        assessment = assess(roster.knowledge, evidence)
        reading, roots = assessment.reading, stems(" ".join(words))
        is_infant = reading.age is not None and reading.age < _INFANT_UNDER_YEARS
        return self._matcher.by_meaning(" ".join(words[:_ENCODED_WORDS])) | {
            "cue_words": self._matcher.by_words(roots),
            "diseases": self._known((roster.owners * assessment.probabilities).sum(axis=1, dtype=float)),
            "language": self._known(roster.nearness(roots)),
            "infant": self._share("developmental") * is_infant,
            "male": self._share("female_only") * (reading.female is False),
        }

    def chances(self, evidence: Sequence[Evidence]) -> NDArray[np.float64]:
        """For each of the roster's experts, the chance that it is the one to call. They sum to 1."""
        scores = np.zeros(len(self._roster.ids))
        for name, values in self.features(evidence).items():
            scores += first_pick_weights()[name] * values
        # The encoder's last digits differ among machines.
        return np.asarray(softmax(scores.round(2)))
