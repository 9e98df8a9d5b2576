"""A run's cases as conversations with tool calls, for fine-tuning a model to do alone what the panel did."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any, Literal

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.core.inquiry import EvidenceRequest
from expert_router.core.results import OK, Result, StageResult
from expert_router.files.storage import atomic_file
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade
from expert_router.runs.run import Run, opened_run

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

    Args:
        min_score: Keep only the cases that reach it. Failed cases are never kept.
        score: "clinfescore", or a stage score such as "diagnosis F1".
        test_share: About this share goes to test. A hash decides, so a case is on the same side in every run.
        split_by: With "patient", all of one patient's cases are on one side.

    Raises:
        InputError: An argument cannot be used, or no case reaches `min_score`.
    """
    if not 0 <= test_share <= 1:
        raise InputError(f"test_share is {test_share}: it should be from 0 to 1.")
    if split_by not in ("patient", "case"):
        raise InputError(f"split_by is {split_by!r}: it should be 'patient' or 'case'.")
    opened, folder = opened_run(run), Path(out).expanduser()
    kept, counts = _kept(opened.grades, score, min_score), {"train": 0, "test": 0}
    with on_os_error(StorageError, f"Cannot write to {folder}"), ExitStack() as stack:
        files = {name: stack.enter_context(atomic_file(folder / f"{name}.jsonl")) for name in counts}
        for result in (r for r in RunFolder(opened.path).results() if r.case_id in kept and r.status == OK):
            unit = result.patient if split_by == "patient" and result.patient else result.case_id
            side = "test" if hashlib.sha256(unit.encode()).digest()[0] < 256 * test_share else "train"
            row = {"case_id": result.case_id, "messages": list(_messages(result)), "tools": [_tool(result)]}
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


def _messages(result: Result) -> Iterator[Message]:
    yield {"role": "system", "content": _SYSTEM}
    calls = count(1)
    for stage in result.stages:
        requests = (
            [request for turn in stage.inquiry.turns for request in turn.requests] if stage.inquiry else []
        )
        asked_for = {request.evidence for request in requests}
        given = [f"{item.modality}: {item.text}" for item in stage.evidence if item.id not in asked_for]
        yield {"role": "user", "content": "\n".join([f"Stage: {stage.name}", *given])}
        for request in requests:
            yield from _exchange(f"call_{next(calls)}", request, stage)
        yield {"role": "assistant", "content": json.dumps(_view(stage), ensure_ascii=False)}
    yield {"role": "user", "content": "Conclude."}
    yield {"role": "assistant", "content": result.conclusion}


def _exchange(call_id: str, request: EvidenceRequest, stage: StageResult) -> Iterator[Message]:
    function = {"name": "request_evidence", "arguments": {"request": request.text}}
    yield {
        "role": "assistant",
        "content": "",
        "tool_calls": [{"id": call_id, "type": "function", "function": function}],
    }
    found = next((item.text for item in stage.evidence if item.id == request.evidence), None)
    content = found or f"{_SAID.get(request.outcome, '')} {request.note}".strip()
    yield {"role": "tool", "tool_call_id": call_id, "name": "request_evidence", "content": content}


def _view(stage: StageResult) -> dict[str, Any]:
    leaders = [
        {"name": c.full_name, "probability": round(c.probability, 3)} for c in stage.differential[:_LEADERS]
    ]
    decisions = [decision.model_dump(exclude={"codes"}, exclude_none=True) for decision in stage.decisions]
    return {"differential": leaders} | ({"decisions": decisions} if decisions else {})
