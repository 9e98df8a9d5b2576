"""How alike two names are: by the vocabularies, or by fitted weights where those are silent."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import vetoes
from expert_router.knowledge.ontology.sameness.covering import Cover, cover, is_short_for
from expert_router.knowledge.ontology.sameness.evidence import PairEvidence, Side, kinship
from expert_router.knowledge.ontology.sameness.meanings import NameMeaning, NameWord
from expert_router.knowledge.ontology.sameness.pairing import Likeness
from expert_router.knowledge.ontology.sameness.qualifiers import (
    OPPOSITE_WORDS,
    differing,
    opposition,
    read_qualifiers,
)
from expert_router.knowledge.ontology.sameness.roots import root
from expert_router.knowledge.ontology.sameness.wordlists import KIND_OF_THING, NAMES_A_TYPE
from expert_router.text.similarity import Similarity, ramp

SUBTYPE, PARENT, OTHER_DETAIL, SIBLING = 0.9, 0.7, 0.45, 0.3
BY_INITIALS = 0.95
_LEAST_IN_FULL, _MOST_BY_WEIGHTS, _LEAST_CREDIT = 0.8, 0.95, 0.01
_RIVAL, _MOSTLY_MISSING = 0.4, 0.7
_FEW_SUBTYPES, _BROAD_CLASS, _VAST_CLASS = 15, 100, 3000
_BLOCKING = ("type", "organism", "gene")
_CLASSES = {root(word) for word in ("infection", "tumor", "cancer")}
_UNSPECIFIED = re.compile(r"\bnos$")
UNRELATED = Likeness.mutual("related", 0.0, "unrelated")


@cache
def shipped_weights() -> dict[str, Any]:
    """The weight of each feature, and the chance from which two names count as one diagnosis."""
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))


def _chance(features: dict[str, float]) -> float:
    """That the predicted name is the reference's diagnosis, or a more specific one."""
    weights = shipped_weights()["weights"]
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in features.items())))


@dataclass(frozen=True)
class NameInContext:
    """A name in its statement."""

    name: NameMeaning
    details: list[NameMeaning]
    around: list[NameMeaning]


def _quoted(words: Iterable[NameWord]) -> str:
    return ", ".join(word.written.lower() if word.written.istitle() else word.written for word in words)


def _difference(evidence: PairEvidence) -> str:
    """The words that only one name has."""
    sides = {"leaves out": evidence.wanted, "adds": evidence.given}
    told = [f"{verb} '{_quoted(side.unshared)}'" for verb, side in sides.items() if side.unshared]
    return f"it {' and '.join(told)}" if told else "the same words, or synonyms"


def _kind_words(name: NameMeaning) -> list[str]:
    return [key for key in name.wording.keys if key in KIND_OF_THING]


def _names_a_type(detail: NameMeaning, unshared: list[NameWord]) -> bool:
    """Whether it is "the X type", and the other statement has no X."""
    return detail.wording.keys[-1] in NAMES_A_TYPE and any(word in unshared for word in detail.words.values())


def _narrowness(size: int) -> float:
    """1 for a disease with its subtypes, falling for a class that covers hundreds."""
    return 1 - 0.85 * ramp(math.log(size), math.log(_BROAD_CLASS), math.log(_VAST_CLASS))


def _parent(evidence: PairEvidence, reason: str) -> Likeness:
    return Likeness.mutual("parent", PARENT * _narrowness(evidence.breadth), reason)


def _is_a_kind_of_class(evidence: PairEvidence) -> bool:
    """Mondo files many a tumour or infection by its cells or its germ, and not under its organ."""
    wanted, given = evidence.wanted, evidence.given
    sites = {own for own, word in wanted.name.words.items() if word.kind == "site"}
    rest = wanted.name.words.keys() - sites
    is_class = sites and len(rest) == 1 and rest <= _CLASSES and not wanted.heads_below(Cover.IMPLIED)
    is_there = not wanted.below(Cover.DEFINED) and not given.below(Cover.IMPLIED, "site")
    return bool(is_class and is_there and given.name.is_whole and given.below(Cover.STATED))


@dataclass(frozen=True)
class NameMatcher:
    ontology: Ontology
    similarity: Similarity

    def settle(self, given: NameInContext, wanted: NameInContext) -> Likeness | PairEvidence:
        """What a rule or a vocabulary says of two names, or else the evidence to weigh."""
        one, other = given.name, wanted.name
        kin, joining = kinship(one, other, self.ontology)
        evidence = PairEvidence(
            Side(one, self._covered(one, wanted)),
            Side(other, self._covered(other, given)),
            kin,
            min((int(self.ontology.sizes[concept]) for concept in one.wording.concepts), default=1),
        )
        label = "" if joining is None else self.ontology.labels[joining]
        is_one_name = "".join(one.wording.keys) == "".join(other.wording.keys)
        is_one_concept = kin == "same" and not one.wording.rest and not other.wording.rest
        is_initials = is_short_for(one, other) or is_short_for(other, one)
        if at_odds := self._at_odds(given, wanted, evidence, is_one_name or is_one_concept or is_initials):
            return at_odds
        if is_one_name or is_one_concept:
            return Likeness.mutual("same", 1.0, "the same name" if is_one_name else f"both are {label}")
        if is_initials:
            return Likeness.mutual("same", BY_INITIALS, "its initials")
        lacking, adding = (side.below(Cover.NEARBY) for side in (evidence.wanted, evidence.given))
        if kin == "above" and lacking and not adding:
            return _parent(evidence, f"the reference is a kind of {label}")
        if not one.wording.concepts and all(word.key in KIND_OF_THING for word in one.words.values()):
            return UNRELATED
        if kin == "below" and one.is_whole and _UNSPECIFIED.search(" ".join(other.wording.keys)):
            return Likeness.mutual(
                "related", OTHER_DETAIL, f"a specified kind of {label}, unlike the reference"
            )
        if kin == "below" and other.is_whole and vetoes.is_well(one) == vetoes.is_well(other):
            return Likeness.mutual("subtype", SUBTYPE, f"a kind of {label}")
        if vetoed := self._vetoed(evidence, label):
            return vetoed
        if kin != "above" and _is_a_kind_of_class(evidence):
            return Likeness.mutual("subtype", SUBTYPE, f"a kind of {other.text.lower()}")
        if (
            all(len(name.words) == 1 and name.text[1:] != name.text[1:].lower() for name in (one, other))
            and kin == "unknown"
        ):
            return UNRELATED
        if not evidence.wanted.below(Cover.STATED) and not evidence.given.below(Cover.STATED):
            return self._apart_from_descriptors(evidence)
        if one.is_whole and other.is_whole and evidence.least_share_below(Cover.DEFINED) == 1:
            if kin != "siblings" or joining is None:
                return UNRELATED
            credit = SIBLING * _narrowness(int(self.ontology.sizes[joining]))
            return Likeness.mutual("related", credit, f"both are kinds of {label}")
        return evidence

    def _vetoed(self, evidence: PairEvidence, label: str) -> Likeness | None:
        """What neither a looser vocabulary nor the weights may overrule."""
        one, other = evidence.given.name, evidence.wanted.name
        if evidence.wanted.share_below(Cover.IMPLIED) > _MOSTLY_MISSING:
            return None
        if vetoes.is_well(one) != vetoes.is_well(other) and one.wording.concepts and other.wording.concepts:
            return Likeness.mutual("related", SIBLING, "one is only a carrier, exposed or predisposed")
        behaviours = vetoes.behaviour(one, self.ontology), vetoes.behaviour(other, self.ontology)
        if set(behaviours) == {"malignant", "not malignant"}:
            return Likeness.mutual("conflict", SIBLING, "only one is an invasive cancer")
        if evidence.kin == "same":
            return None
        if rivals := vetoes.contrast(evidence, self.ontology):
            ours, theirs = (_quoted([word]) for word in rivals)
            return Likeness.mutual("related", _RIVAL, f"it has '{ours}' for '{theirs}'")
        added, lacking = (
            vetoes.own_words(evidence.given, evidence.wanted),
            vetoes.own_words(evidence.wanted, evidence.given),
        )
        is_lacking = any(word.kind != "descriptor" for word in lacking.values())
        is_adding = bool(evidence.given.below(Cover.NEARBY))
        are_known = all(name.wording.concepts and not name.wording.rest for name in (one, other))
        is_renamed = not added and not lacking and _kind_words(one) != _kind_words(other)
        if are_known and evidence.kin == "above" and (is_lacking or is_renamed):
            return _parent(evidence, f"the reference is a kind of {label}")
        if behaviours == ("a growth", "malignant") and not evidence.given.below(Cover.IMPLIED):
            return Likeness.mutual("parent", PARENT, "it does not say that the growth is malignant")
        if (
            are_known
            and evidence.kin == "siblings"
            and is_lacking
            and is_adding
            and not _is_a_kind_of_class(evidence)
        ):
            return Likeness.mutual("related", _RIVAL, f"they are two kinds of {label}")
        return None

    def _covered(self, wanted: NameMeaning, given: NameInContext) -> dict[str, Cover]:
        """A name may borrow a site or a cause from the rest of its statement, but not the illness itself."""
        own = cover(wanted, given.name, given.details, self.ontology)
        is_about_it = not wanted.heads or any(own[head] >= Cover.IMPLIED for head in wanted.heads)
        borrowed = cover(wanted, given.name, given.around, self.ontology)
        return borrowed if is_about_it else borrowed | {head: own[head] for head in wanted.heads}

    def _apart_from_descriptors(self, evidence: PairEvidence) -> Likeness:
        lacking, adding = (
            side.below(Cover.NEARBY, "descriptor") for side in (evidence.wanted, evidence.given)
        )
        if lacking and evidence.kin == "above" and evidence.breadth > _FEW_SUBTYPES:
            return _parent(evidence, _difference(evidence))
        if lacking or adding:
            return Likeness.mutual("similar", _MOST_BY_WEIGHTS, _difference(evidence))
        return Likeness.mutual("same", 1.0, _difference(evidence))

    def _unshared(
        self, said: NameInContext, other: NameInContext, side: Side, *, with_name: bool
    ) -> list[NameWord]:
        """The words of a name and its details that the other statement lacks."""
        words = side.unshared if with_name else []
        for detail in said.details:
            words += Side(detail, cover(detail, other.name, other.around, self.ontology)).unshared
        return words

    def _at_odds(
        self, given: NameInContext, wanted: NameInContext, evidence: PairEvidence, is_one: bool
    ) -> Likeness | None:
        """Two names of one disease may hold different words, so then only their details can be at odds."""
        keys = [given.name.wording.keys, wanted.name.wording.keys]
        shared = 1 - evidence.least_share_below(Cover.STATED)
        affinity = max(shared, SIBLING)
        if not is_one and (opposed := opposition(*keys)) and (shared or opposed != OPPOSITE_WORDS):
            return Likeness.contradiction(opposed, affinity)
        if (
            not is_one
            and evidence.wanted.heads_below(Cover.STATED) == 1
            and evidence.kin not in ("same", "siblings")
        ):
            return None
        unshared = [
            self._unshared(given, wanted, evidence.given, with_name=not is_one),
            self._unshared(wanted, given, evidence.wanted, with_name=not is_one),
        ]
        if not all(unshared):
            return None
        own, others = ([word.key for word in words] for words in unshared)
        if opposed := opposition(own, others):
            return Likeness.contradiction(opposed, affinity)
        texts = [" ".join(name.text for name in [said.name, *said.details]) for said in (given, wanted)]
        qualifiers = [
            read_qualifiers(text, own_keys, self.ontology)
            for text, own_keys in zip(texts, (own, others), strict=True)
        ]
        kinds = differing(*qualifiers)
        if blocking := [kind for kind in kinds if kind in _BLOCKING]:
            return Likeness.contradiction(f"another {blocking[0]}", affinity)
        if all(any(word.kind == "agent" for word in words) for words in unshared):
            kinds.append("cause")
        if all(
            any(_names_a_type(detail, words) for detail in said.details)
            for said, words in zip((given, wanted), unshared, strict=True)
        ):
            kinds.append("type")
        if kinds and not evidence.wanted.heads_below(Cover.IMPLIED):
            return Likeness.mutual("conflict", OTHER_DETAIL, f"another {kinds[0]}")
        return None

    def may_be_one(self, evidence: PairEvidence) -> bool:
        return bool(_chance(evidence.features(None)) >= shipped_weights()["cut"])

    def weigh(self, evidence: PairEvidence) -> Likeness:
        chance, cut = _chance(evidence.features(self.similarity)), shipped_weights()["cut"]
        lacks, adds = (side.below(Cover.IMPLIED) for side in (evidence.wanted, evidence.given))
        reason = _difference(evidence)
        if chance >= cut and not vetoes.says_too_little(evidence, self.ontology):
            is_narrower = evidence.given.below(Cover.NEARBY) and not lacks
            most = SUBTYPE if is_narrower else _MOST_BY_WEIGHTS
            credit = round(20 * (_LEAST_IN_FULL + (most - _LEAST_IN_FULL) * ramp(chance, cut, 1))) / 20
            return Likeness(
                "subtype" if is_narrower else "similar",
                credit,
                credit,
                reason,
                leaves_out=any(word.kind != "code" and not word.is_initials for word in lacks),
            )
        if not adds and evidence.given.name.heads:
            credit = (OTHER_DETAIL + (PARENT - OTHER_DETAIL) * min(chance / cut, 1) ** 0.5) * _narrowness(
                evidence.breadth
            )
            return Likeness.mutual("parent", credit, reason)
        credit = PARENT * min(chance / cut, 1) ** 0.5
        if evidence.kin == "siblings":
            credit = max(credit, SIBLING)
        if evidence.given.name.is_whole and evidence.wanted.name.is_whole:
            credit = min(credit, OTHER_DETAIL - 0.01)
        return Likeness.mutual("related", credit, reason) if credit >= _LEAST_CREDIT else UNRELATED
