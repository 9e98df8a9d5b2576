"""One case as plain data for the page's script: its row in the table, and its own page."""

from collections.abc import Sequence
from dataclasses import asdict

from expert_router.core.display import either
from expert_router.core.results import Result
from expert_router.core.tool_call import ToolCall
from expert_router.eval.scoring.explaining import fact_rows, sums
from expert_router.eval.scoring.score import Score
from expert_router.llm.ledger import Call
from expert_router.report import wording
from expert_router.report.calls import NOT_IN_LEDGER, caller, shown_call, spent
from expert_router.report.consultations import StageTrace, trace
from expert_router.report.decisions import paired_decisions
from expert_router.report.marking import marked_texts
from expert_router.report.movement import movement
from expert_router.report.overview import Data
from expert_router.report.privacy import Privacy
from expert_router.report.risk_course import risk_course
from expert_router.report.tool_calls import by_reason, shown_tool_calls
from expert_router.runs.grades import Grade
from expert_router.seeking.measures import key_items

_NOT_SHOWN = {"stages": {"__all__": {"evidence": {"__all__": {"data"}}}}}


def shown_verdict(grade: Grade) -> str:
    if grade.failed:
        return "failed"
    return grade.verdict if grade.score else "no reference"


def _risk_cells(result: Result) -> Data:
    return {
        "risk": result.risk,
        "happened": result.outcome.happened if result.outcome else None,
        "baselines": result.baselines,
    }


def _diagnosis_cells(result: Result, grade: Grade) -> Data:
    return {
        "verdict": shown_verdict(grade),
        "answer": result.status if grade.failed else result.diagnosis,
        "reference": either(result.reference or ""),
        "rank": grade.correct_rank or grade.rank,
        "f1": grade.score and grade.score.f1,
        "confidence": grade.confidence,
        "scores": {name: grade.stage_scores[name] for name in wording.MEASURES if name in grade.stage_scores},
    }


def case_row(result: Result, grade: Grade, predicts: bool) -> Data:
    failures = [failure for stage in result.stages for failure in stage.failures]
    return {
        "id": result.case_id,
        "failure": result.status if grade.failed else "",
        **(_risk_cells(result) if predicts else _diagnosis_cells(result, grade)),
        "flags": wording.case_flags(grade),
        "experts": sorted({expert for stage in result.stages for expert in stage.experts}),
        "failed_experts": sorted({failure.expert for failure in failures}),
        "causes": sorted({failure.cause for failure in failures}),
        "metadata": result.metadata,
    }


class _CallPacker:
    """A case's prompts share most of their lines, so each line is kept once and the texts are numbers."""

    def __init__(self, privacy: Privacy, prompts: bool) -> None:
        self._privacy, self._prompts = privacy, prompts
        self.lines: dict[str, int] = {}

    def packed(self, calls: Sequence[Call]) -> Data | None:
        if not calls:
            return None
        shown = [shown_call(call, self._privacy) for call in calls if self._prompts]
        return {
            "spent": spent(calls),
            "calls": [
                {"about": call.about, "parts": [(title, self._numbers(text)) for title, text in call.parts]}
                for call in shown
            ],
        }

    def _numbers(self, text: str) -> list[int]:
        return [self.lines.setdefault(line, len(self.lines)) for line in text.split("\n")]


def _stage(traced: StageTrace, packer: _CallPacker) -> Data:
    return {
        "steps": traced.steps,
        "consultations": [vars(c) | {"calls": packer.packed(c.calls)} for c in traced.consultations],
        "other_calls": [(caller(ask[0].role), packer.packed(ask)) for ask in traced.other_calls],
    }


def _facts(score: Score, prediction: str) -> Data:
    return score.model_dump(include={"precision", "recall", "f1", "note", "reference"}) | {
        "facts": [asdict(row) for row in fact_rows(score)],
        "sums": sums(score, prediction),
    }


def _score(result: Result, grade: Grade) -> Data | None:
    if not grade.score:
        return None
    conclusion, reference = marked_texts(result.conclusion, grade.score)
    alone = grade.diagnosis_score if wording.has_own_diagnosis_score(grade) else None
    return _facts(grade.score, "conclusion") | {
        "marked_conclusion": conclusion,
        "marked_reference": reference,
        "why": wording.verdict_reason(grade),
        "scope": wording.verdict_scope(grade),
        "of_diagnosis": alone and _facts(alone, "diagnosis"),
    }


def case_page(result: Result, grade: Grade, calls: Sequence[Call], privacy: Privacy, prompts: bool) -> Data:
    """`calls` are the case's, of every try. Without `prompts`, only their tokens and cost are kept."""
    traced, packer, items = trace(result, calls), _CallPacker(privacy, prompts), key_items(result)
    data = privacy.result(result).model_dump(mode="json", exclude=_NOT_SHOWN)

    def shown(calls: Sequence[ToolCall]) -> list[Data]:
        return [asdict(call) for call in shown_tool_calls(calls, privacy, prompts)]

    for number, (stage, stage_trace) in enumerate(zip(data["stages"], traced.stages, strict=True), 1):
        stage |= _stage(stage_trace, packer) | {"tool_calls": shown(result.stages[number - 1].tool_calls)}
        for response in (*stage["opinions"], *stage["failures"]):
            response.pop("tool_calls", None)
        if not prompts:
            for step in (step for opinion in stage["opinions"] for step in opinion.get("steps", ())):
                del step["text"]
        stage["decisions"] = [asdict(paired) for paired in paired_decisions(result, grade, number)]
        for consultation in stage["consultations"]:
            consultation["cause"] = privacy.error(consultation["cause"])
            consultation["tool_calls"] = shown(consultation["tool_calls"])
    failure = traced.failure
    return data | {
        "withheld": list(by_reason(result.withheld).items()),
        "stage_ranks": [stage.correct_rank or stage.rank for stage in grade.stages],
        "stage_scores": grade.stage_scores,
        "movement": asdict(movement(result, grade)),
        "course": asdict(risk_course(result)),
        "score": _score(result, privacy.grade(grade)),
        "process": wording.process_lines(grade),
        "key_items": items and items._asdict(),
        "failure": failure and {"stage": failure.stage, "line": wording.failure_line(failure)},
        "conclusion_calls": packer.packed(traced.conclusion),
        "ledger_note": "" if traced.is_in_ledger else NOT_IN_LEDGER,
        "lines": list(packer.lines),
    }
