"""One case in full, for the terminal. `timeline` is the short form."""

import difflib
import os
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from expert_router.core.display import percent, risk
from expert_router.core.errors import InputError
from expert_router.core.opinion import Candidate, Hypothesis, Notes, Opinion, RuledOut
from expert_router.core.results import OK, Result, StageResult, has_experts, is_prediction
from expert_router.core.routing import Routing
from expert_router.core.tool_call import ToolCall
from expert_router.llm.ledger import Call, LedgerReader
from expert_router.report import wording
from expert_router.report.calls import NOT_IN_LEDGER, caller, shown_call, spent
from expert_router.report.consultations import StageTrace, Trace, trace
from expert_router.report.decisions import paired_decisions
from expert_router.report.movement import Movement, movement
from expert_router.report.privacy import Privacy
from expert_router.report.risk_view import course_lines, prediction_lines
from expert_router.report.score_view import conclusion_lines, decision_lines, measure_lines
from expert_router.report.terminal_layout import heading, labelled
from expert_router.report.text import plain
from expert_router.report.timeline import request_lines
from expert_router.report.tool_calls import by_reason, shown_tool_calls
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade, grade_all
from expert_router.runs.run import Run, opened_run, stored_grades

_LEADERS = 3
_OUTPUT_SHOWN = 200
_HINT = "\nAdd --prompts (prompts=True in Python) for each call's prompt, raw reply and reasoning."


def show_case(run: Run | str | os.PathLike[str], case_id: str, *, prompts: bool = False) -> None:
    """Print a case's evidence, routing, opinions and memory stage by stage, then its conclusion and score.

    With `prompts`, each call's prompt, raw reply and reasoning, and each tool's output, are printed in full.

    Raises:
        InputError: It is not a run folder, or has no result with that id.
    """
    opened = opened_run(run)
    result, grade = _find(opened, str(case_id))
    with closing(LedgerReader(RunFolder(opened.path).calls_file)) as ledger:
        traced = trace(result, ledger.calls_of(result.case_id))
    notices = [wording.correction_line(c) for c in opened.corrections if c.case_id == result.case_id]
    console, calls = Console(), _CallPrinter(Privacy(opened.info), prompts)
    for part in _case(calls.privacy.result(result), grade, traced, calls, notices):
        # A prompt is not broken at the terminal's width, so that it can be copied as it was sent.
        console.print(
            part.text if isinstance(part, _Verbatim) else part, soft_wrap=isinstance(part, _Verbatim)
        )


@dataclass(frozen=True)
class _Verbatim:
    text: Text


@dataclass(frozen=True)
class _CallPrinter:
    privacy: Privacy
    prompts: bool

    def tool_lines(self, calls: Sequence[ToolCall]) -> Iterator[RenderableType]:
        for call in shown_tool_calls(calls, self.privacy):
            said = (
                call.said if self.prompts else textwrap.shorten(call.said, _OUTPUT_SHOWN, placeholder=" ...")
            )
            yield labelled([("tool", f"{call.tool} {call.arguments}: {call.outcome}"), ("", said)], 2)

    def lines(self, calls: Sequence[Call]) -> Iterator[RenderableType | _Verbatim]:
        if calls:
            yield labelled([("spent", spent(calls))], 2)
        for number, call in enumerate(calls if self.prompts else (), 1):
            shown = shown_call(call, self.privacy)
            yield plain(f"\nCall {number} of {len(calls)}: {shown.about}", "bold")
            for title, text in shown.parts:
                yield plain(f"--- {title} ---", "dim")
                yield _Verbatim(plain(text))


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
    return result, grade or next(grade_all([result], None, folder.info().settings))


def _case(
    result: Result, grade: Grade, traced: Trace, calls: _CallPrinter, notices: Sequence[str]
) -> Iterator[RenderableType | _Verbatim]:
    flags, failure = wording.case_flags(grade), traced.failure
    yield plain(" ".join([result.case_id, *(f"[{flag}]" for flag in flags)]), "bold")
    if about := [*((f, wording.FLAGS[f]) for f in flags if f in wording.FLAGS), *result.metadata.items()]:
        yield labelled(about)
    if withheld := by_reason(result.withheld):
        yield labelled((f"withheld ({reason})", ", ".join(ids)) for reason, ids in withheld.items())
    yield from (
        plain(notice, "yellow") for notice in [*notices, *[NOT_IN_LEDGER] * (not traced.is_in_ledger)]
    )
    for number, (stage, stage_trace) in enumerate(zip(result.stages, traced.stages, strict=True), 1):
        yield from heading(f"{number}. {stage.name}")
        is_failing = failure is not None and failure.stage == number
        if failure and is_failing:
            yield plain(f"{wording.failure_line(failure)}\n{result.status}", "red")
        yield from _stage(stage, stage_trace, calls, is_failing)
        yield from decision_lines(paired_decisions(result, grade, number))
    if (moved := movement(result, grade)).tracks:
        yield from heading("How the differential moved")
        yield _movement(moved)
    yield from course_lines(result)
    yield from heading("Conclusion")
    if failure and not failure.stage:
        yield plain(wording.failure_line(failure), "red")
    if result.status != OK:
        yield plain(result.status, "red")
    if is_prediction(result):
        yield from prediction_lines(result)
    else:
        yield from conclusion_lines(result, calls.privacy.grade(grade))
    if traced.conclusion:
        yield plain("\nthe chair", "cyan")
        yield from calls.lines(traced.conclusion)
    yield from measure_lines(result, grade)
    if result.usage.calls and traced.is_in_ledger and not calls.prompts:
        yield plain(_HINT, "dim")


def _leaders(candidates: Sequence[Candidate]) -> str:
    return ", ".join(f"{c.full_name} {percent(c.probability)}" for c in candidates[:_LEADERS])


def _included(candidate: Candidate) -> str:
    """Nothing, if the experts differed only in their details, which their opinions show."""
    if all(wording.partition(" (")[0] == candidate.name for wording in candidate.includes):
        return ""
    return "; ".join(f"{wording} {percent(share)}" for wording, share in candidate.includes.items())


def _ruled_out(dropped: Iterable[RuledOut]) -> str:
    return "; ".join(f"{out.name} ({out.reason})" if out.reason else out.name for out in dropped)


def _stage(
    stage: StageResult, traced: StageTrace, calls: _CallPrinter, is_failing: bool
) -> Iterator[RenderableType | _Verbatim]:
    yield labelled(
        (f"{item.id} {item.modality}", f"{item.text} (image: {item.image})" if item.image else item.text)
        for item in stage.evidence
    )
    yield from calls.tool_lines(stage.tool_calls)
    if stage.inquiry:
        yield plain("\nRequests", "bold")
        yield labelled(request_lines(stage.inquiry), 2)
    if not has_experts(stage) and not is_failing:
        yield plain("nobody was consulted" if stage.evidence else "no new evidence", "dim")
    for routing, step in zip(stage.routing, traced.steps, strict=True):
        if routing.experts or routing.standing:
            yield plain(f"\nRouting, {step.lower()}" if step else "\nRouting", "bold")
            yield labelled(_routing(routing), 2)
    yield from _consultations(stage, traced, calls)
    for ask in traced.other_calls:
        yield plain(f"\na call by {caller(ask[0].role)}", "cyan")
        yield from calls.lines(ask)
    yield from (plain(f"\n{routing.note}", "dim") for routing in stage.routing if routing.note)
    if stage.risk is not None and has_experts(stage):
        yield plain(f"\nFused risk: {risk(stage.risk)}", "bold")
    if stage.differential and has_experts(stage):
        yield plain(f"\nFused: {_leaders(stage.differential)}", "bold")
        yield labelled(((f"{c.name} includes", _included(c)) for c in stage.differential[:_LEADERS]), 2)


def _consultations(
    stage: StageResult, traced: StageTrace, calls: _CallPrinter
) -> Iterator[RenderableType | _Verbatim]:
    last_words = {opinion.expert: opinion for opinion in stage.opinions}
    for consulted in traced.consultations:
        who, when = consulted.expert, f" in {consulted.step.lower()}" * bool(consulted.step)
        if consulted.opinion is None:
            yield plain(f"\n{who} gave no opinion{when}: {calls.privacy.error(consulted.cause)}", "red")
        else:
            opinion = stage.opinions[consulted.opinion]
            notes = stage.memories.get(opinion.expert) if last_words[opinion.expert] is opinion else None
            yield plain(f"\n{who}{when}", "cyan")
            yield labelled([*_opinion(opinion), ("remembers", _memory(notes) if notes else "")], 2)
        yield from calls.tool_lines(consulted.tool_calls)
        yield from calls.lines(consulted.calls)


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
    yield from ((step.name, step.text) for step in opinion.steps)
    if opinion.risk is not None:
        yield "risk", risk(opinion.risk) + f" ({opinion.risk_source})" * bool(opinion.risk_source)
    for held in opinion.hypotheses[:_LEADERS]:
        yield percent(held.probability), _hypothesis(held)
        yield from (("  cites", f"{c.id} {c.title} {c.address}".strip()) for c in held.citations)
    yield "because", opinion.reasoning
    yield "rules out", _ruled_out(opinion.ruled_out)
    yield "refers to", ", ".join(opinion.referrals)
    yield "would test", "; ".join(opinion.tests)
    yield "taken out", "; ".join(opinion.dropped)


def _memory(notes: Notes) -> str:
    kept = {
        "holds": _leaders(notes.hypotheses),
        "a risk of": "" if notes.risk is None else risk(notes.risk),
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
