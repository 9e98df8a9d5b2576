"""How a case was scored, for the terminal: its facts, its decisions and its seeking."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from rich.text import Text

from expert_router.core.display import either
from expert_router.core.results import Result
from expert_router.eval.scoring.explaining import CountedFact, fact_rows, sums
from expert_router.eval.scoring.score import Score
from expert_router.report import wording
from expert_router.report.decisions import DecisionRow, PairedDecisions, ShownDecision
from expert_router.report.marking import Piece, marked_texts
from expert_router.report.terminal_layout import heading, labelled
from expert_router.report.text import plain
from expert_router.runs.grades import Grade
from expert_router.seeking.measures import key_items

_STYLES = {"matched": "green", "partial": "yellow", "contradicted": "red", "missed": "magenta"}


def _marked(pieces: Iterable[Piece]) -> Text:
    return Text.assemble(
        *(
            plain(f"[{kind}: {text}]", _STYLES[kind]) if kind and kind in _STYLES else plain(text)
            for text, kind, _ in pieces
        )
    )


def _label(kind: str) -> str:
    return "partly" if kind == "partial" else kind


def _fact(side: str, fact: CountedFact | None) -> str:
    return (
        f"{side}: {fact.text} ({fact.role}, weight {fact.weight:g}, credit {fact.credit:g})\n" if fact else ""
    )


def _facts(score: Score, side: str) -> Iterator[RenderableType]:
    if rows := fact_rows(score):
        yield plain(f"\nThe facts of the {side}", "bold")
        facts = [
            (_label(r.kind), f"{_fact(side, r.prediction)}{_fact('reference', r.reference)}why: {r.reason}")
            for r in rows
        ]
        yield labelled([*facts, *sums(score, side).items()], 2)


def conclusion_lines(result: Result, grade: Grade) -> Iterator[RenderableType]:
    if (score := grade.score) is None:
        texts = {"conclusion": result.conclusion, "reference": either(result.reference or "none given")}
        yield labelled([("diagnosis", result.diagnosis), *texts.items()])
        return
    conclusion, reference = map(_marked, marked_texts(result.conclusion, score))
    figures = (
        f"{score.f1:.3f} (precision {score.precision:.3f}, recall {score.recall:.3f})"
        if score.f1 is not None
        else score.verdict
    )
    yield labelled(
        [
            ("diagnosis", plain(result.diagnosis, "bold")),
            ("verdict", plain(grade.verdict, "bold")),
            ("why", wording.verdict_reason(grade)),
            ("conclusion", conclusion),
            ("reference", reference),
            ("ClinFEScore", plain(figures, "bold")),
            ("note", score.note),
        ]
    )
    yield plain(wording.verdict_scope(grade), "dim")
    yield from _facts(score, "conclusion")
    if grade.diagnosis_score and wording.has_own_diagnosis_score(grade) and grade.verdict != "correct":
        yield from _facts(grade.diagnosis_score, "diagnosis")


def _decision(row: DecisionRow) -> str:
    def named(decision: ShownDecision) -> str:
        return f"{decision.name} ({decision.codes})" if decision.codes else decision.name

    if row.made and row.true:
        return f"{named(row.made)}\ntrue: {named(row.true)}; credit {round(row.credit, 3):g}"
    return "".join(named(decision) for decision in (row.made, row.true) if decision)


def decision_lines(decisions: Iterable[PairedDecisions]) -> Iterator[RenderableType]:
    for paired in decisions:
        yield Text.assemble(plain(f"\nDecisions: {paired.kind}. ", "bold"), plain(paired.score))
        yield labelled(
            ((_label(r.kind) if paired.has_truth else "decided", _decision(r)) for r in paired.rows), 2
        )


def measure_lines(result: Result, grade: Grade) -> Iterator[RenderableType]:
    if grade.stage_scores:
        yield from heading("Against each stage's reference")
        yield labelled((name, f"{value:.3f}") for name, value in grade.stage_scores.items())
    if items := key_items(result):
        yield from heading("Seeking")
        lines = [(name, f"{value:<5} {meaning}") for name, value, meaning in wording.process_lines(grade)]
        kind = "key items" if items.are_named else "items"
        yield labelled([*lines, (f"{kind} missed", "; ".join(items.missed) or "none")])
