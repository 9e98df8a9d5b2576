"""What clinicians' grades say of systems that were graded together."""

from expert_router.core import display
from expert_router.core.records import Record, with_fields_in_help
from expert_router.eval.agreement.results import Agreement
from expert_router.eval.statistics import Estimate


@with_fields_in_help
class PairedTest(Estimate):
    """A system's figure less the first system's, on the cases that count in both."""

    p_value: float
    """Two-sided, from the paired permutation test, which for hits and misses is McNemar's exact test."""
    p_holm: float
    """The same, corrected by Holm's method for the number of systems tested on this question."""
    cases: int
    """How many cases were paired."""
    better: int
    """On how many of them this system did better than the first."""
    worse: int
    """And on how many it did worse."""


@with_fields_in_help
class GradedSystem(Record):
    """One run's clinician-verified accuracy.

    If only some answers are graded, the failed cases weigh more than their share, so grade them all before
    quoting it. "Partly" is not correct.
    """

    name: str
    """Its folder's, with as many parent folders as make it unique."""
    accuracy: Estimate | None
    """`correct` out of `counted`, with Wilson's interval; None if no grade is known to mean correct."""
    correct: int | None
    """How many cases more than half of their graders called correct."""
    counted: int
    """Its graded cases and its failed ones."""
    failed: tuple[str, ...]
    """The cases without an answer. They count as not correct."""
    ungraded: tuple[str, ...]
    """The answered cases that nobody graded. They do not count."""
    paired: PairedTest | None
    """None for the first system, and for one that shares no counted case with it."""


@with_fields_in_help
class Rating(Record):
    """One run's figures on a further question. Failed cases have no answer to rate, and take no part."""

    name: str
    """The system's."""
    graded: int
    """How many of its answers were rated."""
    counts: dict[str, int]
    """How often each step was chosen, by all the graders together."""
    mean: Estimate | None
    """The mean over its answers, with the worst step as 0 and the best as 1. For harm, 1 is no harm."""
    paired: PairedTest | None
    """None for the first system, and for one that shares no rated case with it."""


@with_fields_in_help
class GradedQuestion(Record):
    """A question that the sheet asked besides the grade.

    Its p-values are not corrected for the number of questions. The score is always that of the conclusion
    against the reference, so it never reads the plan.
    """

    scale: tuple[str, ...]
    """From worst to best, as every figure takes it: a positive correlation or difference is always good."""
    systems: tuple[Rating, ...]
    """In the order in which the runs were given."""
    agreement: Agreement | None
    """ClinFEScore's agreement with the ratings; None, with a note, where no correlation exists."""


@with_fields_in_help
class GradedRuns(Record):
    """What clinicians' grades say of several runs, and of the score."""

    systems: tuple[GradedSystem, ...]
    """In the order in which the runs were given."""
    agreement: Agreement | None
    """ClinFEScore's agreement with the distinct answers' grades; None, with a note, if there is none."""
    questions: dict[str, GradedQuestion]
    """The further questions, by name."""
    notes: tuple[str, ...]
    """What a reader should know before trusting the figures. Each agreement has notes of its own."""

    def _repr_html_(self) -> str:
        rows = [["accuracy", s.name, s.counted, s.accuracy, *_test_cells(s.paired)] for s in self.systems]
        agreements = {"grade": self.agreement}
        for name, question in self.questions.items():
            title = f"{name}, from 0 ({question.scale[0]}) to 1 ({question.scale[-1]})"
            rows += [[title, s.name, s.graded, s.mean, *_test_cells(s.paired)] for s in question.systems]
            agreements[name] = question.agreement
        return display.card(
            "Clinicians' grades",
            display.table(
                ("figure", "system", "cases", "value", "less the first", "paired", "p (Holm)"), rows
            ),
            display.table(("question", "ClinFEScore's agreement"), agreements.items()),
            *map(display.paragraph, self.notes),
        )


def _test_cells(test: PairedTest | None) -> list[object]:
    return [f"{test:+.3f}", test.cases, f"{test.p_holm:.3g}"] if test else [None] * 3
