"""One case in full, for the terminal. `timeline` is the short form."""

import difflib
import os
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from expert_router.core.display import either, percent
from expert_router.core.errors import InputError
from expert_router.core.opinion import Candidate, Hypothesis, Notes, Opinion, RuledOut
from expert_router.core.results import OK, Result, StageResult
from expert_router.core.routing import Routing
from expert_router.eval.scoring.score import Score, fact_outcomes
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.report.marking import Piece, marked_texts
from expert_router.report.movement import Movement, movement
from expert_router.report.text import plain
from expert_router.report.timeline import request_lines
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade, grade_all
from expert_router.runs.run import Run, opened_run, stored_grades

_LEADERS = 3
_STYLES = {"matched": "green", "partial": "yellow", "contradicted": "red", "missed": "magenta"}


def show_case(run: Run | str | os.PathLike[str], case_id: str) -> None:
    """Print a case's evidence, routing, opinions and memory stage by stage, then its conclusion and score.

    Raises:
        InputError: It is not a run folder, or has no result with that id.
    """
    opened = opened_run(run)
    Console().print(Group(*_case(*_find(opened, str(case_id)))))


def _find(run: Run, case_id: str) -> tuple[Result, Grade]:
    folder = RunFolder(run.path)
    result = next((result for result in folder.results() if result.case_id == case_id), None)
    if result is None:
        ids = list(folder.recorded())
        near = ", ".join(map(repr, difflib.get_close_matches(case_id, ids) or ids[:3]))
        hint = f"It has {len(ids):,}, such as {near}." if ids else "It has none yet."
        raise InputError(f"{folder.path} has no case {case_id!r}. {hint}")
    stored = stored_grades(run) or ()
    grade = next((grade for grade in stored if grade.case_id == case_id), None)
    return result, grade or next(grade_all([result], shared_scorer(), folder.info().settings))


def _case(result: Result, grade: Grade) -> Iterator[RenderableType]:
    yield plain(" ".join([result.case_id, *(f"[{flag}]" for flag in result.flags)]), "bold")
    for number, stage in enumerate(result.stages, 1):
        yield from _heading(f"{number}. {stage.name}")
        yield from _stage(stage)
        if stage.decisions:
            yield plain("\nDecided", "bold")
            yield _labelled(((d.kind, f"{d.action or ''} {d.name}".strip()) for d in stage.decisions), 2)
    if (moved := movement(result, grade)).tracks:
        yield from _heading("How the differential moved")
        yield _movement(moved)
    yield from _heading("Conclusion")
    yield from _conclusion(result, grade.score, grade.verdict)
    yield _labelled((name.replace("_", " "), f"{value:g}") for name, value in grade.measures.items())


def _heading(title: str) -> list[RenderableType]:
    return ["", Rule(plain(title, "bold"), align="left", style="dim")]


def _labelled(lines: Iterable[tuple[str, str | Text]], indent: int = 0) -> Padding:
    """Lines without text are left out."""
    table = Table.grid(Column(style="dim", overflow="fold"), Column(overflow="fold"), padding=(0, 2))
    for label, text in lines:
        if text:
            table.add_row(plain(label), text if isinstance(text, Text) else plain(text))
    return Padding(table, (0, 0, 0, indent), expand=False)


def _leaders(candidates: Sequence[Candidate]) -> str:
    return ", ".join(f"{c.full_name} {percent(c.probability)}" for c in candidates[:_LEADERS])


def _included(candidate: Candidate) -> str:
    """Nothing, if the experts differed only in their details, which their opinions show."""
    if all(wording.partition(" (")[0] == candidate.name for wording in candidate.includes):
        return ""
    return "; ".join(f"{wording} {percent(share)}" for wording, share in candidate.includes.items())


def _ruled_out(dropped: Iterable[RuledOut]) -> str:
    return "; ".join(f"{out.name} ({out.reason})" if out.reason else out.name for out in dropped)


def _stage(stage: StageResult) -> Iterator[RenderableType]:
    yield _labelled(
        (f"{item.id} {item.modality}", f"{item.text} (image: {item.image})" if item.image else item.text)
        for item in stage.evidence
    )
    if stage.inquiry:
        yield plain("\nRequests", "bold")
        yield _labelled(request_lines(stage.inquiry), 2)
    rounds = [routing for routing in stage.routing if routing.experts or routing.standing]
    if not rounds:
        yield plain("nobody was consulted" if stage.evidence else "no new evidence", "dim")
        return
    for number, routing in enumerate(rounds, 1):
        yield plain(f"\nRouting {number} of {len(rounds)}" if len(rounds) > 1 else "\nRouting", "bold")
        yield _labelled(_routing(routing), 2)
    last_words = {opinion.expert: opinion for opinion in stage.opinions}
    for opinion in stage.opinions:
        notes = stage.memories.get(opinion.expert) if last_words[opinion.expert] is opinion else None
        yield plain(f"\n{opinion.expert}", "cyan")
        yield _labelled([*_opinion(opinion), ("remembers", _memory(notes) if notes else "")], 2)
    for failure in stage.failures:
        yield plain(f"\n{failure.expert} gave no opinion: {failure.cause}", "red")
    yield from (plain(f"\n{routing.note}", "dim") for routing in stage.routing if routing.note)
    if stage.differential:
        yield plain(f"\nFused: {_leaders(stage.differential)}", "bold")
        yield _labelled(((f"{c.name} includes", _included(c)) for c in stage.differential[:_LEADERS]), 2)


def _routing(routing: Routing) -> Iterator[tuple[str, str]]:
    scores = {score.expert: f" {score.score:z.2f}" for score in routing.scores}
    chosen = routing.experts + routing.standing
    for expert in chosen:
        yield expert + scores.get(expert, ""), routing.reasons.get(expert) or "chosen"
    yield "not chosen", ", ".join(expert + score for expert, score in scores.items() if expert not in chosen)


def _hypothesis(hypothesis: Hypothesis) -> str:
    sides = {
        "for": hypothesis.supporting + hypothesis.findings_for,
        "against": hypothesis.opposing + hypothesis.findings_against,
    }
    grounds = "; ".join(f"{side}: {', '.join(items)}" for side, items in sides.items() if items)
    return f"{hypothesis.full_name} ({grounds})" if grounds else hypothesis.full_name


def _opinion(opinion: Opinion) -> Iterator[tuple[str, str]]:
    yield from ((percent(h.probability), _hypothesis(h)) for h in opinion.hypotheses[:_LEADERS])
    yield "reasoning", opinion.reasoning
    yield "rules out", _ruled_out(opinion.ruled_out)
    yield "refers to", ", ".join(opinion.referrals)
    yield "would test", "; ".join(opinion.tests)
    yield "taken out", "; ".join(opinion.dropped)


def _memory(notes: Notes) -> str:
    kept = {
        "holds": _leaders(notes.hypotheses),
        "ruled out": _ruled_out(notes.ruled_out),
        "asks": "; ".join(notes.open_questions),
        "has read": ", ".join(notes.seen),
    }
    return "\n".join(f"{label} {text}" for label, text in kept.items() if text)


def _movement(moved: Movement) -> Table:
    steps = (Column(plain(step), justify="right", overflow="fold") for step in moved.steps)
    table = Table(Column(overflow="fold"), *steps, box=None, pad_edge=False, header_style="dim")
    for track in moved.tracks:
        name = plain(f"{track.name} (reference)", "bold") if track.is_reference else plain(track.name)
        table.add_row(name, *(f"{percent(p.probability)} #{p.rank}" if p else "-" for p in track.places))
    return table


def _marked(pieces: Iterable[Piece]) -> Text:
    return Text.assemble(
        *(
            plain(f"[{kind}: {text}]", _STYLES[kind]) if kind and kind in _STYLES else plain(text)
            for text, kind, _ in pieces
        )
    )


def _conclusion(result: Result, score: Score | None, verdict: str) -> Iterator[RenderableType]:
    if result.status != OK:
        yield plain(result.status, "red")
    if score is None:
        texts = {"conclusion": result.conclusion, "reference": either(result.reference or "none given")}
        yield _labelled([("diagnosis", result.diagnosis), *texts.items()])
        return
    conclusion, reference = map(_marked, marked_texts(result.conclusion, score))
    figures = (
        f"{score.f1:.3f}, {score.verdict} (precision {score.precision:.3f}, recall {score.recall:.3f})"
        if score.f1 is not None
        else score.verdict
    )
    outcomes = fact_outcomes(score)
    yield _labelled(
        [
            ("diagnosis", plain(result.diagnosis, "bold")),
            ("verdict", verdict),
            ("conclusion", conclusion),
            ("reference", reference),
            ("ClinFEScore", plain(figures, "bold")),
            ("note", score.note),
            *((o.kind, f"{o.words}: {o.reason}") for o in outcomes if o.kind != "extra"),
            ("extra", "; ".join(o.words for o in outcomes if o.kind == "extra")),
        ]
    )
