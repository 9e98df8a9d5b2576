"""What speaks for and against two names being one diagnosis, where no vocabulary settles it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.covering import Cover
from expert_router.knowledge.ontology.sameness.meanings import NameMeaning, NameWord, WordKind
from expert_router.text.similarity import Similarity, ramp

Kinship = Literal["same", "below", "above", "siblings", "apart", "unknown"]
"""Where the predicted name's disease stands to the reference's, in Mondo."""

_LARGEST_SIBLING_FAMILY, _NARROW = 250, 15


def kinship(one: NameMeaning, other: NameMeaning, ontology: Ontology) -> tuple[Kinship, int | None]:
    """With the concept that joins them: the one disease, the broader of the two, or their family."""
    ours, theirs = one.wording.concepts, other.wording.concepts
    if not ours or not theirs:
        return "unknown", None
    above_ours, above_theirs = (
        {a: d for c in side for a, d in ontology.ancestors(c).items()} for side in (ours, theirs)
    )
    options: list[tuple[Kinship, list[int]]] = [
        ("same", [c for c in theirs if c in ours]),
        ("below", [c for c in theirs if c in above_ours]),
        ("above", [c for c in ours if c in above_theirs]),
        (
            "siblings",
            [
                c
                for c, distance in above_ours.items()
                if distance + above_theirs.get(c, 9) <= 3 and ontology.sizes[c] <= _LARGEST_SIBLING_FAMILY
            ],
        ),
    ]
    return next(
        ((kin, min(found, key=ontology.sizes.__getitem__)) for kin, found in options if found),
        ("apart", None),
    )


@dataclass(frozen=True)
class Side:
    """One name's words, by how far the other name says each."""

    name: NameMeaning
    covers: dict[str, Cover]

    def below(self, level: Cover, *kinds: WordKind) -> list[NameWord]:
        return [
            word
            for own, word in self.name.words.items()
            if self.covers[own] < level and (word.kind in kinds if kinds else word.kind != "descriptor")
        ]

    @property
    def unshared(self) -> list[NameWord]:
        """The words that the other statement lacks, descriptors last."""
        return self.below(Cover.NEARBY) + self.below(Cover.NEARBY, "descriptor")

    def share_below(self, level: Cover) -> float:
        whole = sum(word.rarity for word in self.name.words.values() if word.kind != "descriptor")
        return sum(word.rarity for word in self.below(level)) / whole if whole else 0.0

    def heads_below(self, level: Cover) -> float:
        heads = self.name.heads
        return (
            sum(self.covers[own] < level for own in heads) / len(heads) if heads else self.share_below(level)
        )


@dataclass(frozen=True)
class PairEvidence:
    given: Side
    wanted: Side
    kin: Kinship
    breadth: int
    """How many diseases the predicted name's concept covers."""

    def least_share_below(self, level: Cover) -> float:
        return min(self.given.share_below(level), self.wanted.share_below(level))

    @cached_property
    def _unshared(self) -> tuple[list[str], list[str]]:
        added, missing = (
            [w.written.lower() for w in side.below(Cover.NEARBY)] for side in (self.given, self.wanted)
        )
        return (added, missing) if added and missing else ([], [])

    @property
    def texts(self) -> list[str]:
        """All that its features embed."""
        return [*self._unshared[0], *self._unshared[1]]

    def features(self, similarity: Similarity | None) -> dict[str, float]:
        """Without an encoder, the differing words are taken to be as near as can be."""
        given, wanted = self.given, self.wanted
        added, missing = self._unshared
        nearest = float(bool(missing))
        if similarity and missing:
            nearest = float(similarity.cosines(missing, added).max(axis=1).mean())
        lacks, adds = bool(wanted.below(Cover.IMPLIED)), bool(given.below(Cover.IMPLIED))
        is_apart = self.kin in ("siblings", "apart")
        kinds: list[WordKind] = ["core", "site", "agent", "code", "descriptor"]
        return {
            "bias": 1.0,
            "nearness of the differing words": ramp(nearest, 0.3, 0.8),
            "all stated": not wanted.below(Cover.STATED),
            "all stated or nearby": not wanted.below(Cover.NEARBY),
            "all implied": not lacks,
            "all defined": not wanted.below(Cover.DEFINED),
            "nothing stated": wanted.share_below(Cover.STATED) == 1,
            "nothing shared": self.least_share_below(Cover.DEFINED) == 1,
            "no illness given": not given.name.is_illness,
            "share not stated": wanted.share_below(Cover.NEARBY),
            "share not implied": wanted.share_below(Cover.IMPLIED),
            "share not defined": wanted.share_below(Cover.DEFINED),
            "illness not stated": wanted.heads_below(Cover.STATED),
            "illness not implied": wanted.heads_below(Cover.IMPLIED),
            **{f"{kind} words left out": min(len(wanted.below(Cover.IMPLIED, kind)), 2) for kind in kinds},
            "share added": given.share_below(Cover.IMPLIED),
            "share added and not defined": given.share_below(Cover.DEFINED),
            "illness added": given.heads_below(Cover.IMPLIED),
            "words exchanged": lacks and adds,
            **{
                f"{kind} words exchanged": all(side.below(Cover.IMPLIED, kind) for side in (given, wanted))
                for kind in kinds[:3]
            },
            "one disease": self.kin == "same",
            "one disease, and a narrow one": self.kin == "same" and self.breadth <= _NARROW,
            "all stated but sites": wanted.below(Cover.IMPLIED) == wanted.below(Cover.IMPLIED, "site"),
            "all of the illness stated": not wanted.heads_below(Cover.STATED),
            "a disease below": self.kin == "below",
            "a disease above": self.kin == "above",
            "diseases apart": is_apart,
            "whole names apart": is_apart and given.name.is_whole and wanted.name.is_whole,
            "whole reference apart": is_apart and wanted.name.is_whole,
            "breadth with words left out": lacks * math.log(self.breadth) / 5,
        }
