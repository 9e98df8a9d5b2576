"""One case for the terminal: who was consulted at each stage, why, and what the panel thought."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table

from expert_router.core.display import either, happened, risk
from expert_router.core.inquiry import Inquiry
from expert_router.core.results import OK, Result, StageResult, has_experts
from expert_router.report.text import plain
from expert_router.report.wording import risk_line

_LEADERS = 3


def request_lines(inquiry: Inquiry) -> Iterator[tuple[str, str]]:
    for request in inquiry.delivered:
        yield "ready now", f"{request.text}: {request.evidence} {request.item}"
    for number, turn in enumerate(inquiry.turns, 1):
        for request in turn.requests:
            came = f"{request.evidence} {request.item}" if request.evidence else request.outcome
            yield f"turn {number}", f"{request.text}: {came}"


def _stage(stage: StageResult) -> Iterator[RenderableType]:
    if not has_experts(stage):
        yield plain("nobody was consulted" if stage.evidence else "no new evidence", "dim")
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, min_width=24)
    for routing in stage.routing:
        for expert in routing.experts + routing.standing:
            table.add_row(plain(expert, "cyan"), plain(routing.reasons.get(expert, "")))
    for when, request in request_lines(stage.inquiry) if stage.inquiry else ():
        table.add_row(plain(when, "dim"), plain(request))
    yield table
    yield from (plain(routing.note, "dim") for routing in stage.routing if routing.note)
    for failure in stage.failures:
        yield plain(f"{failure.expert} gave no opinion: {failure.cause}", "red")
    for name, reason in {out.name: out.reason for o in stage.opinions for out in o.ruled_out}.items():
        yield plain(f"ruled out: {name}, {reason}" if reason else f"ruled out: {name}")
    if stage.risk is not None:
        said = ", ".join(f"{o.expert} {risk(o.risk)}" for o in stage.opinions if o.risk is not None)
        yield plain(f"risk: {risk(stage.risk)} ({said})" if said else f"risk: {risk(stage.risk)}")
    if stage.differential:
        yield plain(f"leading: {_leaders(stage, _LEADERS)}")


def _leaders(stage: StageResult, count: int) -> str:
    leaders = stage.differential[:count]
    return ", ".join(f"{c.full_name} {c.probability:.{0 if c.probability >= 0.01 else 1}%}" for c in leaders)


def outline(result: Result) -> Group:
    """Each stage in two lines: who was woken, and which diagnosis led."""
    table = Table.grid(padding=(0, 2))
    for number, stage in enumerate(result.stages, 1):
        table.add_row(plain(f"{number}. {stage.name}"), plain(", ".join(stage.experts) or "nobody", "cyan"))
        if stage.differential:
            table.add_row("", plain(f"leading: {_leaders(stage, 1)}"))
    title = f"{result.case_id}: who was woken at each stage (--explain shows every case, and why)"
    return Group(plain(title, "bold"), Padding(table, (0, 0, 0, 2), expand=False), *_ending(result), "")


def timeline(result: Result) -> Group:
    parts: list[RenderableType] = [plain(result.case_id, "bold")]
    for number, stage in enumerate(result.stages, 1):
        parts += [
            plain(f"  {number}. {stage.name}"),
            Padding(Group(*_stage(stage)), (0, 0, 0, 5), expand=False),
        ]
    return Group(*parts, *_ending(result), "")


def _ending(result: Result) -> Iterator[RenderableType]:
    answer = f"diagnosis: {result.diagnosis}" if result.risk is None else f"risk: {risk_line(result)}"
    yield plain(f"  {answer}", "bold") if result.status == OK else plain(f"  {result.status}", "red")
    if result.outcome and result.outcome.happened is not None:
        yield plain(f"  outcome: {happened(result.outcome.happened)}")
    if result.reference:
        yield plain(f"  reference: {either(result.reference)}")
