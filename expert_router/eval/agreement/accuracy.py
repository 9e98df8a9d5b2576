"""Accuracy as clinicians' grades verify it."""

import warnings
from collections import Counter
from collections.abc import Sequence

from expert_router.core.records import Record
from expert_router.eval.agreement.labels import VERDICTS, YES_NO, Labels
from expert_router.eval.agreement.results import Agreement
from expert_router.eval.statistics import Estimate, wilson
from expert_router.files.tables import listed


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
    answered: Sequence[str], failed: Sequence[str], labels: Labels, correct_from: str | float | None
) -> Grading:
    """The accuracy of the answered and failed cases together. Each of its notes is also a warning."""
    ungraded = [name for name in answered if not labels.votes(name)]
    counted = len(answered) - len(ungraded) + len(failed)
    threshold = _usual_threshold(labels) if correct_from is None else labels.level(correct_from)
    correct, notes = None, []
    if threshold is None:
        notes.append(
            "There is no accuracy: "
            "name the lowest grade that is correct with --correct-from (correct_from= in Python)."
        )
    else:
        tallies = {name: Counter(vote >= threshold for vote in labels.votes(name)) for name in answered}
        correct = sum(tally[True] > tally[False] for tally in tallies.values())
        if tied := [name for name, tally in tallies.items() if tally[True] == tally[False] > 0]:
            notes.append(f"Counted as not correct, as the graders are evenly split: {listed(tied)}.")
        if ungraded:
            total = counted + len(ungraded)
            notes.append(
                f"{len(ungraded):,} of {total:,} cases are ungraded and not in the accuracy: "
                f"{listed(ungraded)}. "
                f"With them it would lie between {correct / total:.1%} and "
                f"{(correct + len(ungraded)) / total:.1%}."
            )
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return Grading(
        accuracy=None if correct is None else wilson(correct, counted),
        correct=correct,
        counted=counted,
        failed=tuple(failed),
        ungraded=tuple(ungraded),
        notes=tuple(notes),
    )


def _usual_threshold(labels: Labels) -> float | None:
    if labels.scale in (VERDICTS, YES_NO):
        return len(labels.scale) - 1
    values = {value for given in labels.given.values() for value in given.values()}
    return 1 if not labels.scale and values <= {0, 1} else None
