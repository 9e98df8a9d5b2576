"""A score in words and in sums, for a reader who wants to check it. Nothing here changes a score."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from expert_router.eval.scoring.arithmetic import shipped_thresholds
from expert_router.eval.scoring.score import Fact, Match, OutcomeKind, Role, Score, fact_outcomes
from expert_router.knowledge.ontology.sameness.pairing import IN_FULL


@dataclass(frozen=True)
class CountedFact:
    text: str
    role: Role
    weight: float
    credit: float


@dataclass(frozen=True)
class FactRow:
    kind: OutcomeKind
    prediction: CountedFact | None
    reference: CountedFact | None
    reason: str


def _counted(fact: Fact | None, credit: float) -> CountedFact | None:
    if fact is None:
        return None
    text = f"{fact.text} (denied)" if fact.polarity == "absent" else fact.text
    return CountedFact(text, fact.role, fact.weight, credit)


def _pairs(score: Score) -> tuple[Match, ...]:
    return score.matches + score.contradicted


def fact_rows(score: Score) -> list[FactRow]:
    credits = {(id(pair.prediction), id(pair.reference)): pair for pair in _pairs(score)}
    rows = []
    for kind, ours, theirs, reason in fact_outcomes(score):
        pair = credits.get((id(ours), id(theirs)))
        precision, recall = (pair.precision, pair.recall) if pair else (0.0, 0.0)
        rows.append(FactRow(kind, _counted(ours, precision), _counted(theirs, recall), reason))
    return rows


def _sum(side: str, facts: Iterable[CountedFact | None], figure: float) -> str:
    counted = [fact for fact in facts if fact]
    earned, weight = sum(f.weight * f.credit for f in counted), sum(f.weight for f in counted)
    if not weight:
        return f"{figure:.3f}, since the {side} has no fact that counts"
    if abs(earned / weight - figure) > 0.002:
        return f"{figure:.3f}, which is set without the facts, as for two texts with the same words"
    return f"{round(earned, 4):g} earned / {round(weight, 4):g} weight of the {side}'s facts = {figure:.3f}"


def sums(score: Score, prediction: str) -> dict[str, str]:
    """How precision, recall and F1 follow from the facts. `prediction` is what to call that text."""
    if score.precision is None or score.recall is None or not (rows := fact_rows(score)):
        return {}
    p, r = f"{score.precision:.3f}", f"{score.recall:.3f}"
    return {
        "precision": _sum(prediction, (row.prediction for row in rows), score.precision),
        "recall": _sum("reference", (row.reference for row in rows), score.recall),
        "F1": f"2 * {p} * {r} / ({p} + {r}) = {score.f1:.3f}" if score.f1 else "0, since one of them is 0",
    }


def _faults(score: Score, has_diagnosis: bool) -> Iterator[str]:
    for pair in _pairs(score):
        ours, theirs = f"'{pair.prediction.text}'", f"the reference's '{pair.reference.text}'"
        if pair.relation == "contradiction" or (pair.relation == "conflict" and not has_diagnosis):
            yield f"{ours} goes against {theirs} ({pair.reason})"
        elif pair.reference.role == "diagnosis" and pair.relation not in IN_FULL:
            yield f"{ours} is not the same as {theirs} ({pair.reason})"
    missed, extra = (
        " and ".join(f"'{item.fact.text}'" for item in unpaired if item.fact.role == "diagnosis")
        for unpaired in (score.missed, score.extra)
    )
    if missed:
        yield f"it lacks the reference's {missed}"
    if extra:
        yield f"it names {extra}, which the reference does not"


def why_verdict(score: Score) -> str:
    """The rule that gave the verdict, with this score's own facts and figures."""
    if score.f1 is None or (score.note and not fact_outcomes(score)):
        return score.note
    limits = shipped_thresholds()
    has_diagnosis = any(o.reference and o.reference.role == "diagnosis" for o in fact_outcomes(score))
    if score.verdict == "correct":
        if has_diagnosis:
            taken = (p for p in score.matches if p.reference.role == "diagnosis" and p.relation == "similar")
            alike = "".join(
                f" '{p.prediction.text}' is taken for '{p.reference.text}' ({p.reason})." for p in taken
            )
            return (
                f"It names the reference's diagnosis or a more specific one, and contradicts nothing.{alike}"
            )
        return f"Its F1 of {score.f1:.3f} reaches {limits.correct:g}, and it contradicts nothing."
    faults = list(_faults(score, has_diagnosis))
    if not has_diagnosis and score.f1 < limits.correct:
        faults.append(f"its F1 is under {limits.correct:g}")
    said = [f"It is not correct: {'; '.join(faults)}."] if faults else []
    of_diagnosis = score.aspects.get("diagnosis", 0.0)
    best = max(score.f1, of_diagnosis)
    figure = f"{'The credit for the diagnosis' if of_diagnosis > score.f1 else 'Its own score'} is {best:.3f}"
    # A score of an earlier release may have been held to another threshold.
    if (best >= limits.partly) == (score.verdict == "partly"):
        said.append(f'{figure}, and "partly" needs {limits.partly:g}.')
    return " ".join(said)
