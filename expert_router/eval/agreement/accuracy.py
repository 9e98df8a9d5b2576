"""Accuracy as clinicians' grades verify it."""

from collections.abc import Sequence

from expert_router.core.records import Record, with_fields_in_help
from expert_router.eval.agreement.labels import VERDICTS, YES_NO, Labels
from expert_router.eval.agreement.results import Agreement
from expert_router.eval.statistics import Estimate, wilson
from expert_router.files.tables import listed


@with_fields_in_help
class Grading(Record):
    """What clinicians' grades say of a run, and of the score."""

    accuracy: Estimate | None
    """`correct` out of `counted`, with Wilson's interval; None if no grade is known to mean correct."""
    correct: int | None
    """How many cases more than half of their graders called correct."""
    counted: int
    """The graded cases and the failed ones."""
    failed: tuple[str, ...]
    """The cases without an answer. They count as not correct."""
    ungraded: tuple[str, ...]
    """The answered cases that nobody graded. They do not count."""
    agreement: Agreement | None = None
    """ClinFEScore's agreement with the grades; None, with a note, where no correlation exists."""
    notes: tuple[str, ...]
    """What a reader should know before trusting the figures."""


def verified_accuracy(
    answered: Sequence[str], failed: Sequence[str], labels: Labels, threshold: float | None
) -> Grading:
    """The accuracy of the answered and failed cases together."""
    ungraded = [name for name in answered if not labels.votes(name)]
    counted = len(answered) - len(ungraded) + len(failed)
    correct, notes = None, []
    if len(ungraded) == len(answered):
        notes.append("There is no accuracy: no answer has a grade.")
    elif threshold is None:
        notes.append(
            "There is no accuracy: "
            "name the lowest grade that is correct with --correct-from (correct_from= in Python)."
        )
    else:
        graded = {name: votes for name in answered if (votes := labels.votes(name))}
        correct = sum(is_correct(votes, threshold) for votes in graded.values())
        if tied := [name for name, votes in graded.items() if _lead(votes, threshold) == 0]:
            notes.append(
                f"Counted as not correct, as the graders are evenly split: {listed(tied)}. "
                "A further grader's sheet, with only those rows graded, settles them."
            )
        if ungraded:
            total = counted + len(ungraded)
            notes.append(
                f"{len(ungraded):,} of {total:,} cases are ungraded and not in the accuracy: "
                f"{listed(ungraded)}. "
                f"With them it would lie between {correct / total:.1%} and "
                f"{(correct + len(ungraded)) / total:.1%}."
            )
    return Grading(
        accuracy=None if correct is None else wilson(correct, counted),
        correct=correct,
        counted=counted,
        failed=tuple(failed),
        ungraded=tuple(ungraded),
        notes=tuple(notes),
    )


def is_correct(votes: Sequence[float], threshold: float) -> bool:
    return _lead(votes, threshold) > 0


def _lead(votes: Sequence[float], threshold: float) -> int:
    """How many more of the graders called it correct than did not."""
    return sum(1 if vote >= threshold else -1 for vote in votes)


def threshold_of(labels: Labels, correct_from: str | float | None) -> float | None:
    """The lowest grade that is correct, if the user names it or the scale is a usual one."""
    if correct_from is not None and any(labels.given.values()):
        return labels.level(correct_from)
    if labels.scale in (VERDICTS, YES_NO):
        return len(labels.scale) - 1
    values = {value for given in labels.given.values() for value in given.values()}
    return 1 if not labels.scale and values <= {0, 1} else None
