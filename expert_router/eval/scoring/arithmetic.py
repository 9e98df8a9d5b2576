"""From facts and their credit to precision, recall, F1 and a verdict. A judge's verdicts go the same way."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from expert_router.eval.scoring.score import Aspect, Fact, Match, Role, Score, Unmatched, Verdict
from expert_router.eval.scoring.weighting import weigh
from expert_router.knowledge.ontology.sameness.pairing import IN_FULL, Likeness, Pairs

_ASPECTS: dict[Aspect, Role] = {
    "diagnosis": "diagnosis",
    "stage": "stage",
    "markers": "marker",
    "plan": "plan",
}
_OTHER_TEXT = ("reference", "prediction")


@dataclass(frozen=True)
class Thresholds:
    correct: float
    """For text without a diagnosis."""
    partly: float


@cache
def shipped_thresholds() -> Thresholds:
    return Thresholds(**json.loads(files(__package__).joinpath("thresholds.json").read_text("utf-8")))


@dataclass(frozen=True)
class Tally:
    """The facts of a prediction and its reference, paired."""

    ours: list[Fact]
    theirs: list[Fact]
    pairs: Pairs
    near: Pairs = field(default_factory=dict)
    """Every pair that is at all alike, chosen or not."""
    rank: int | None = None
    said_within: tuple[frozenset[int], frozenset[int]] = (frozenset(), frozenset())
    """On each side, the facts that the other text states inside another fact. They are not counted again."""
    reasons: tuple[dict[int, str], dict[int, str]] = field(default_factory=lambda: ({}, {}))
    """On each side, why a fact has no partner, where a judge has said."""


def _harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def _aspects(tally: Tally) -> dict[Aspect, float]:
    """An answer may add a stage or a marker freely, but not a diagnosis or a step of the plan."""
    aspects = {}
    for aspect, role in _ASPECTS.items():
        stated, wanted = (sum(fact.role == role for fact in side) for side in (tally.ours, tally.theirs))
        pairs = [pair for (_, column), pair in tally.pairs.items() if tally.theirs[column].role == role]
        if wanted:
            recall = sum(pair.recall for pair in pairs) / wanted
            precision = sum(pair.precision for pair in pairs) / max(stated, len(pairs), 1)
            aspects[aspect] = round(
                recall if role in ("stage", "marker") else _harmonic(precision, recall), 4
            )
    return aspects


def _gated(tally: Tally) -> Pairs:
    """Other facts earn credit only as far as the diagnosis does: anyone can copy them from the case."""
    roles = [fact.role for fact in tally.theirs]
    gate = max((pair.recall for (_, c), pair in tally.pairs.items() if roles[c] == "diagnosis"), default=0.0)

    def scaled(pair: Likeness) -> Likeness:
        reason = f"{pair.reason}, counted at {gate:.0%} like the diagnosis"
        return replace(pair, precision=pair.precision * gate, recall=pair.recall * gate, reason=reason)

    return {
        place: pair if roles[place[1]] == "diagnosis" or gate == 1 or not pair.recall else scaled(pair)
        for place, pair in tally.pairs.items()
    }


def _weighed(tally: Tally) -> Tally:
    ours, theirs = (
        {n: fact.role for n, fact in enumerate(facts) if n not in within}
        for facts, within in zip((tally.ours, tally.theirs), tally.said_within, strict=True)
    )
    stated, wanted = (
        [fact.model_copy(update={"weight": round(weights.get(n, 0.0), 4)}) for n, fact in enumerate(facts)]
        for facts, weights in zip((tally.ours, tally.theirs), weigh(ours, theirs, tally.pairs), strict=True)
    )
    return replace(tally, ours=stated, theirs=wanted, pairs=_gated(tally))


def _unmatched(tally: Tally, axis: int) -> list[Unmatched]:
    """The facts of one side that have no partner, each with the true reason."""
    facts, others = (tally.ours, tally.theirs)[:: 1 - 2 * axis]
    partners = {place[1 - axis]: place[axis] for place in tally.pairs}
    ranked = sorted(tally.near.items(), key=lambda item: item[1].recall + item[1].affinity)
    nearest, other_text = {place[axis]: place[1 - axis] for place, _ in ranked}, _OTHER_TEXT[axis]

    def reason(number: int) -> str:
        if number in tally.reasons[axis]:
            return tally.reasons[axis][number]
        if number not in nearest:
            return f"no {_KINDS.get(facts[number].role, 'fact')} of the {other_text} matches it"
        like = f"the {other_text}'s nearest fact, '{others[nearest[number]].text}',"
        if nearest[number] in partners:
            return f"{like} is paired with '{facts[partners[nearest[number]]].text}'"
        return f"{like} is too far from it"

    taken = {place[axis] for place in tally.pairs} | tally.said_within[axis]
    return [Unmatched(fact=fact, reason=reason(n)) for n, fact in enumerate(facts) if n not in taken]


_KINDS: dict[Role, str] = {
    "diagnosis": "diagnosis",
    "stage": "stage or status",
    "marker": "marker",
    "alternative": "alternative",
    "plan": "planned step",
    "finding": "finding",
}


def is_consistent(pairs: Sequence[Match]) -> bool:
    """Whether no pair of findings is at odds."""
    return all(match.relation not in ("conflict", "contradiction") for match in pairs)


def _verdict(
    pairs: Sequence[Match], unpaired: Sequence[Unmatched], f1: float, diagnosis: float | None
) -> Verdict:
    thresholds = shipped_thresholds()
    if diagnosis is None:
        is_correct = f1 >= thresholds.correct and is_consistent(pairs)
    else:
        is_correct = all(item.fact.role != "diagnosis" for item in unpaired) and all(
            match.relation in IN_FULL
            if match.reference.role == "diagnosis"
            else match.relation != "contradiction"
            for match in pairs
        )
    return "correct" if is_correct else "partly" if max(f1, diagnosis or 0) >= thresholds.partly else "wrong"


def total(tally: Tally, reference: str, signature: str) -> Score:
    aspects = _aspects(tally)
    if "diagnosis" in aspects:
        tally = _weighed(tally)
    pairs = [
        Match(
            prediction=tally.ours[row],
            reference=tally.theirs[column],
            relation=pair.relation,
            precision=round(pair.precision, 4),
            recall=round(pair.recall, 4),
            reason=pair.reason,
        )
        for (row, column), pair in sorted(tally.pairs.items(), key=lambda item: item[0][1])
    ]
    extra, missed = _unmatched(tally, 0), _unmatched(tally, 1)
    stated = sum(match.prediction.weight for match in pairs) + sum(item.fact.weight for item in extra)
    wanted = sum(match.reference.weight for match in pairs) + sum(item.fact.weight for item in missed)
    precision = sum(match.prediction.weight * match.precision for match in pairs) / stated if stated else 0.0
    recall = sum(match.reference.weight * match.recall for match in pairs) / wanted if wanted else 0.0
    f1 = round(_harmonic(precision, recall), 4)
    verdict = _verdict(pairs, [*missed, *extra], f1, aspects.get("diagnosis"))
    lower_rank = None if tally.rank == 1 else tally.rank
    return Score(
        precision=round(precision, 4),
        recall=round(recall, 4),
        f1=f1,
        verdict=verdict,
        rank=1 if verdict == "correct" and "diagnosis" in aspects else lower_rank,
        aspects=aspects,
        matches=tuple(match for match in pairs if match.relation != "contradiction"),
        missed=tuple(missed),
        extra=tuple(extra),
        contradicted=tuple(match for match in pairs if match.relation == "contradiction"),
        reference=reference,
        signature=signature,
    )


def not_scored(reference: str, signature: str, note: str) -> Score:
    figures = dict.fromkeys(("precision", "recall", "f1"))
    return Score(**figures, verdict="not scored", reference=reference, note=note, signature=signature)
