"""A run's cases as conversations with tool calls, for fine-tuning a model to do alone what the panel did."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import count, groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.core.results import OK, Result, StageResult
from expert_router.core.staging import NumberedEvidence
from expert_router.core.tool_call import IMAGE_MODEL
from expert_router.files.storage import atomic_file
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade
from expert_router.runs.run import Run, opened_run, require_diagnoses

Message = dict[str, Any]

_SYSTEM = (
    "You are a physician who works on a diagnostic case for research. Evidence arrives in stages. "
    "Answer each stage with your differential, and any decisions, as one JSON object."
)
_SAID = {
    "not yet": "Not yet available.",
    "none": "There is none.",
    "refused": "Refused.",
    "repeat": "You have it already.",
}
_LEADERS = 5


class _Exchange(NamedTuple):
    tool: str
    arguments: object
    answer: str


def export_trajectories(
    run: Run | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    min_score: float | None = None,
    score: str = "clinfescore",
    test_share: float = 0.2,
    split_by: Literal["patient", "case"] = "patient",
) -> dict[str, int]:
    """Write `train.jsonl` and `test.jsonl` in the folder `out`, and return how many cases each has.

    A line has `case_id`, `messages` and `tools`. Each stage is a user message with its evidence, then any
    requests and tool calls with their answers, and an assistant message with the fused differential and
    decisions as JSON. The conclusion comes last. References and pictures are not exported, and both files are
    replaced.

    Train with a chat template that writes tool calls: some drop them silently.

    Args:
        run: A run of diagnoses, or its folder.
        min_score: Keep only the cases that reach it. Failed cases are never kept.
        score: "clinfescore", or a stage score such as "diagnosis F1". It vouches only for what it measures,
            so a case that is kept for a stage score may still have a wrong conclusion.
        test_share: About this share goes to test. A hash decides, so a case is on the same side in every run.
            It has nothing to do with a case's `split`.
        split_by: With "patient", all of one patient's cases are on one side.

    Raises:
        InputError: An argument cannot be used, or no case reaches `min_score`.
    """
    if not 0 <= test_share <= 1:
        raise InputError(f"test_share is {test_share}: it should be from 0 to 1.")
    if split_by not in ("patient", "case"):
        raise InputError(f"split_by is {split_by!r}: it should be 'patient' or 'case'.")
    opened, folder = opened_run(run), Path(out).expanduser()
    require_diagnoses(opened, "it cannot be exported as conversations")
    kept, counts = _kept(opened.grades, score, min_score), {"train": 0, "test": 0}
    with on_os_error(StorageError, f"Cannot write to {folder}"), ExitStack() as stack:
        files = {name: stack.enter_context(atomic_file(folder / f"{name}.jsonl")) for name in counts}
        for result in (r for r in RunFolder(opened.path).results() if r.case_id in kept and r.status == OK):
            unit = result.patient if split_by == "patient" and result.patient else result.case_id
            side = "test" if hashlib.sha256(unit.encode()).digest()[0] < 256 * test_share else "train"
            tools = [_tool(result), *({"type": "function", "function": tool} for tool in opened.info.tools)]
            row = {
                "case_id": result.case_id,
                "messages": list(_messages(result, tools[1:] != [])),
                "tools": tools,
            }
            files[side].write(json.dumps(row).encode() + b"\n")
            counts[side] += 1
    return counts


def _kept(grades: list[Grade], score: str, least: float | None) -> set[str]:
    scores = {
        g.case_id: {"clinfescore": g.score and g.score.f1, **g.stage_scores} for g in grades if not g.failed
    }
    known = dict.fromkeys(name for named in scores.values() for name in named)
    if scores and score not in known:
        raise InputError(f"The run has no score {score!r}. It has: {'; '.join(known)}.")
    kept = {case for case, named in scores.items() if least is None or (named.get(score) or 0) >= least}
    if not kept:
        raise InputError(
            f"No case of the run was finished{'' if least is None else f' with {score} of {least} or more'}."
        )
    return kept


def _tool(result: Result) -> Message:
    guide = next((stage.inquiry.guide for stage in result.stages if stage.inquiry), "")
    request = {"type": "string", "description": guide or "What is wanted."}
    function = {
        "name": "request_evidence",
        "description": "Ask for one piece of evidence about the patient.",
        "parameters": {"type": "object", "properties": {"request": request}, "required": ["request"]},
    }
    return {"type": "function", "function": function}


def _number(evidence_id: object) -> int:
    return int(str(evidence_id)[1:] or 0)


def _tool_rounds(stage: StageResult) -> list[tuple[int, list[_Exchange]]]:
    """The calls made together, each round with the number of the last evidence that it could draw on.

    A call that failed is left out, and so is one that another expert has made at this stage.
    """
    made = [(_number(c.arguments["image"]), [c]) for c in stage.tool_calls if isinstance(c.arguments, dict)]
    for opinion in stage.opinions:
        together = groupby(opinion.tool_calls, lambda call: call.round)
        made += [(_number(opinion.read_up_to), list(calls)) for _, calls in together]
    rounds, seen = [], set[str]()
    for read_up_to, calls in sorted(made, key=lambda pair: pair[0]):
        exchanges = [_Exchange(call.tool, call.arguments, call.output) for call in calls if not call.error]
        new = {key: one for one in exchanges if (key := json.dumps(one, sort_keys=True)) not in seen}
        seen |= new.keys()
        rounds += [(read_up_to, list(new.values()))] * bool(new)
    return rounds


def _messages(result: Result, has_tools: bool) -> Iterator[Message]:
    def text(item: NumberedEvidence) -> str:
        """With the id by which a tool is asked about its image."""
        return f"{item.text} (image {item.id})".lstrip() if item.image and has_tools else item.text

    yield {"role": "system", "content": _SYSTEM}
    numbers = count(1)
    for stage in result.stages:
        requests = (
            [request for turn in stage.inquiry.turns for request in turn.requests] if stage.inquiry else []
        )
        asked_for, rounds = {request.evidence for request in requests}, _tool_rounds(stage)
        # An image model's output is exported as the call that gave it.
        evidence = [
            item for item in stage.evidence if not (stage.tool_calls and item.modality == IMAGE_MODEL)
        ]
        given = [f"{item.modality}: {text(item)}" for item in evidence if item.id not in asked_for]
        yield {"role": "user", "content": "\n".join([f"Stage: {stage.name}", *given])}
        for request in requests:
            item = next((item for item in evidence if item.id == request.evidence), None)
            while item and rounds and rounds[0][0] < _number(item.id):
                yield from _exchanged(rounds.pop(0)[1], numbers)
            answer = (item and text(item)) or f"{_SAID.get(request.outcome, '')} {request.note}".strip()
            yield from _exchanged([_Exchange("request_evidence", {"request": request.text}, answer)], numbers)
        for _, exchanges in rounds:
            yield from _exchanged(exchanges, numbers)
        yield {"role": "assistant", "content": json.dumps(_view(stage), ensure_ascii=False)}
    yield {"role": "user", "content": "Conclude."}
    yield {"role": "assistant", "content": result.conclusion}


def _exchanged(exchanges: Sequence[_Exchange], numbers: Iterator[int]) -> Iterator[Message]:
    by_id = {f"call_{next(numbers)}": exchange for exchange in exchanges}
    calls = [
        {"id": call_id, "type": "function", "function": {"name": one.tool, "arguments": one.arguments}}
        for call_id, one in by_id.items()
    ]
    yield {"role": "assistant", "content": "", "tool_calls": calls}
    for call_id, one in by_id.items():
        yield {"role": "tool", "tool_call_id": call_id, "name": one.tool, "content": one.answer}


def _view(stage: StageResult) -> dict[str, Any]:
    leaders = [
        {"name": c.full_name, "probability": round(c.probability, 3)} for c in stage.differential[:_LEADERS]
    ]
    decisions = [decision.model_dump(exclude={"codes"}, exclude_none=True) for decision in stage.decisions]
    return {"differential": leaders} | ({"decisions": decisions} if decisions else {})
