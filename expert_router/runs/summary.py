"""The figures of a run. Failed cases stay in every denominator."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean

from expert_router.core import display
from expert_router.core.records import Record, stored_if_set, with_fields_in_help
from expert_router.core.usage import Usage
from expert_router.runs.grades import Grade, by_stage, has_correct_ranks, stage_of
from expert_router.runs.outcome_words import outcome_heading, outcome_key, outcome_notes, outcome_tables
from expert_router.runs.risk_figures import OutcomeFigures, outcome_figures
from expert_router.seeking.measures import Process

TOP_HEADINGS = ("top-1", "top-5", "top-10")


@with_fields_in_help
class Accuracy(Record):
    """The share of cases whose reference is in the differential."""

    top_1: float
    """In first place."""
    top_5: float
    """In the first five."""
    top_10: float
    """In the first ten."""


@with_fields_in_help
class StageFigures(Record):
    """The fused differential after one stage.

    No concluding call has shaped it, so to compare strategies at a stage, run them with `stop_after`.
    """

    name: str
    """The stage's name, or its number if cases name it differently."""
    accuracy: Accuracy | None
    """By exact concept. None if the strategy gives no differential there."""
    correct: Accuracy | None = None
    """Counting any correct entry. Also None in a summary of format 1."""


@with_fields_in_help
class Figures(Record):
    """How a set of cases with references was answered.

    A judge gives only the conclusion's verdict and F1. The stages, and the places after the first, are always
    ranked by the default score.
    """

    cases: int
    """The denominator."""
    stages: tuple[StageFigures, ...]
    """Stage by stage. A case with fewer stages carries its last differential forward."""
    final: Accuracy
    """The conclusion's differential, by exact concept."""
    correct: float
    """The headline: the share whose diagnosis ClinFEScore calls correct."""
    partly: float
    """The share whose verdict is "partly"."""
    not_scored: int
    """Failed cases, and those whose diagnosis could not be scored."""
    clinfescore: float
    """The conclusions' mean F1. A case that was not scored adds nothing to the sum."""
    final_correct: Accuracy | None = None
    """The conclusion's differential, counting any correct entry. None in a summary of format 1."""


@with_fields_in_help
class Summary(Record):
    """The figures that a run prints. It is stored as summary.json."""

    cases: int
    """All cases."""
    failed: int
    """Those that reached no conclusion."""
    incomplete: int = 0
    """Those that reached one without an expert who was woken. The next try of the run finishes them."""
    expert_failures: int
    """Consultations that gave no opinion, in stages that went on without them."""
    figures: Figures | None
    """For every case with a reference. None if none has one."""
    subsets: dict[str, Figures]
    """For each flag, the cases "with <flag>" and "without <flag>"."""
    stage_scores: dict[str, float] = {}
    """The mean of each score against stages' own references, over the cases that have it."""
    process: dict[str, float] = {}
    """The mean of each process measure, if the panel sought its evidence. A flag's mean is its share."""
    experts_per_stage: float
    """The mean over stages that brought evidence."""
    distinct_experts: float
    """The mean number of different experts that a case saw."""
    calls_per_case: float
    """Model requests, the conclusion included. Retries after a server's fault are not."""
    tokens_per_case: float
    """Read and written."""
    usage: Usage
    """The total of the cases' usage. A cached reply counts as it did when it was paid for."""
    paid: Usage
    """The requests really sent, over all tries, a judge's included."""
    score_signature: str
    """The version and settings of ClinFEScore. Empty where an outcome is predicted, as no text is scored."""
    withheld: dict[str, int] | None = None
    """By reason, the entries kept from cases, each counted for every case. None if none could have been."""
    cases_withheld_from: int = 0
    """The cases that something was kept from."""
    outcome: OutcomeFigures | None = stored_if_set()
    """How the outcome was predicted, if that was the task. `figures` is then None."""

    def _repr_html_(self) -> str:
        return display.card("Summary", *summary_html(self))


def accuracy_by_step(figures: Figures) -> dict[str, list[tuple[str, Accuracy | None]]]:
    """Under each table's title: each stage's accuracy, and then the conclusion's."""
    steps = [(f"{stage.name} (fused)", stage.correct, stage.accuracy) for stage in figures.stages]
    steps.append(("conclusion", figures.final_correct, figures.final))
    exact = {"accuracy by exact concept": [(name, exact) for name, _, exact in steps]}
    return {"correct, by stage": [step[:2] for step in steps]} | exact if figures.final_correct else exact


def percentages(accuracy: Accuracy | None) -> list[str]:
    return [f"{share:.1%}" for _, share in accuracy] if accuracy else ["-"] * 3


def aid_lines(summary: Summary) -> list[tuple[str, str]]:
    """What the run's tools did and what was withheld, each with its label."""
    usage, lines = summary.usage, []
    if usage.tool_calls:
        outcomes = f"{usage.tool_calls_failed:,} failed, {usage.tool_calls_cached:,} from the cache"
        lines.append(("tool calls", f"{usage.tool_calls:,} ({outcomes})"))
    if summary.withheld is not None:
        cases, reasons = (
            summary.cases_withheld_from,
            ", ".join(f"{r} {n:,}" for r, n in summary.withheld.items()),
        )
        total = f"{sum(summary.withheld.values()):,} from {cases:,} case{'s' * (cases != 1)}"
        lines.append(("entries withheld", f"{total} ({reasons})" if reasons else total))
    return lines


def summary_html(summary: Summary) -> list[str | None]:
    totals = display.paragraph(
        f"Cases: {summary.cases:,}. Failed: {summary.failed:,}. "
        + f"Incomplete: {summary.incomplete:,}. " * bool(summary.incomplete)
        + f"Experts per stage: {summary.experts_per_stage:.1f}. "
        + f"Model calls per case: {summary.calls_per_case:.1f}."
        + "".join(f" {label.capitalize()}: {text}." for label, text in aid_lines(summary))
    )
    if outcome := summary.outcome:
        return [
            totals,
            display.paragraph(outcome_heading(outcome.task, outcome.cases, outcome.events)),
            *(display.table(*table) for table in outcome_tables(outcome)),
            *map(display.paragraph, [*outcome_notes(outcome), outcome_key(outcome)]),
        ]
    if not (figures := summary.figures):
        return [totals, display.paragraph("No case has a reference, so there is no accuracy to report.")]
    groups = {"with a reference": figures, **summary.subsets}
    scores = [
        (name, f.cases, f"{f.correct:.1%}", f"{f.partly:.1%}", f.not_scored, f"{f.clinfescore:.3f}")
        for name, f in groups.items()
    ]
    parts = [
        totals,
        display.table(("", "cases", "correct", "partly", "not scored", "mean ClinFEScore"), scores),
    ]
    for title, steps in accuracy_by_step(figures).items():
        rows = [(name, *percentages(accuracy)) for name, accuracy in steps if accuracy]
        parts.append(display.table((title, *TOP_HEADINGS), rows))
    return parts


def _mean(values: Sequence[float]) -> float:
    return round(fmean(values), 12) if values else 0.0


def _accuracy(ranks: Sequence[int | None]) -> Accuracy:
    return Accuracy(
        **{f"top_{k}": _mean([rank is not None and rank <= k for rank in ranks]) for k in (1, 5, 10)}
    )


def _means(records: Sequence[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: _mean([record[name] for record in records if name in record]) for name in names}


def _process_means(processes: Sequence[Process]) -> dict[str, float]:
    # The mean of only the costs that are known would be too low.
    unknown = {"cost"} if any(process.cost is None for process in processes) else None
    return _means([process.model_dump(exclude_none=True, exclude=unknown) for process in processes])


def experts_per_stage(grades: Sequence[Grade]) -> float:
    return _mean([len(s.experts) for grade in grades for s in grade.stages if s.experts is not None])


def by_flag(grades: Sequence[Grade]) -> dict[str, list[Grade]]:
    """For each flag, the cases "without <flag>" and "with <flag>", if there are any."""
    return {
        f"{word} {flag}": subset
        for flag in sorted({flag for grade in grades for flag in grade.flags})
        for word in ("without", "with")
        if (subset := [grade for grade in grades if (flag in grade.flags) == (word == "with")])
    }


def _stage_figures(grades: Sequence[Grade], number: int, name: str) -> StageFigures:
    stages = [stage_of(grade, number) for grade in grades]
    if not any(stage and stage.answered for stage in stages):
        return StageFigures(name=name, accuracy=None)
    correct = (
        _accuracy([s.correct_rank if s else None for s in stages]) if has_correct_ranks(grades) else None
    )
    return StageFigures(
        name=name, accuracy=_accuracy([s.rank if s else None for s in stages]), correct=correct
    )


def _figures(grades: Sequence[Grade]) -> Figures:
    verdicts = [grade.verdict for grade in grades]
    return Figures(
        cases=len(grades),
        stages=tuple(_stage_figures(grades, n, name) for n, (name, _) in enumerate(by_stage(grades))),
        final=_accuracy([grade.rank for grade in grades]),
        correct=_mean([verdict == "correct" for verdict in verdicts]),
        final_correct=_accuracy([g.correct_rank for g in grades]) if has_correct_ranks(grades) else None,
        partly=_mean([verdict == "partly" for verdict in verdicts]),
        not_scored=verdicts.count("not scored"),
        clinfescore=_mean([(grade.score.f1 or 0.0) if grade.score else 0.0 for grade in grades]),
    )


def incomplete_cases(grades: Sequence[Grade]) -> int:
    return sum(bool(grade.expert_failures) and not grade.failed for grade in grades)


def summarize(
    grades: Sequence[Grade], score_signature: str, paid: Usage, versions: Collection[str]
) -> Summary:
    withheld = sum((Counter(grade.withheld) for grade in grades), Counter[str]())
    is_screened = withheld or {"library", "lessons"} & {*versions}
    graded = [grade for grade in grades if grade.has_reference]
    consulted = [[s.experts for s in grade.stages if s.experts is not None] for grade in grades]
    usage = sum((grade.usage for grade in grades), Usage())
    return Summary(
        cases=len(grades),
        failed=sum(grade.failed for grade in grades),
        incomplete=incomplete_cases(grades),
        expert_failures=sum(grade.expert_failures for grade in grades),
        figures=_figures(graded) if graded else None,
        subsets={name: _figures(subset) for name, subset in by_flag(graded).items()},
        stage_scores=_means([grade.stage_scores for grade in grades]),
        process=_process_means([grade.process for grade in grades if grade.process]),
        experts_per_stage=experts_per_stage(grades),
        distinct_experts=_mean([len(set().union(*stages)) for stages in consulted]),
        calls_per_case=_mean([grade.usage.needed_calls for grade in grades]),
        tokens_per_case=_mean(
            [grade.usage.prompt_tokens + grade.usage.completion_tokens for grade in grades]
        ),
        usage=usage,
        paid=paid,
        score_signature=score_signature,
        withheld=dict(sorted(withheld.items())) if is_screened else None,
        cases_withheld_from=sum(bool(grade.withheld) for grade in grades),
        outcome=outcome_figures(grades),
    )
