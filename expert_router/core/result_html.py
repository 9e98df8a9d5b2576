"""A result and its stages as a notebook shows them."""

from typing import TYPE_CHECKING

from expert_router.core import display
from expert_router.core.opinion import Candidate, Opinion

if TYPE_CHECKING:
    from expert_router.core.results import Result, StageResult


def stage_card(stage: "StageResult") -> str:
    return display.card(stage.name, *_stage_tables(stage))


def diagnosis_card(result: "Result", failure: str) -> str:
    return display.card(
        f"{result.case_id}: {failure or result.diagnosis}",
        display.paragraph(result.conclusion),
        display.paragraph(f"Reference: {display.either(result.reference)}" if result.reference else ""),
        _differential_table("differential", result.differential),
        *_folded_stages(result),
    )


def risk_card(result: "Result", failure: str) -> str:
    outcome = result.outcome
    risks = [
        (f"the panel ({result.risk_source})" if result.risk_source else "the panel", result.risk),
        ("before calibration", result.uncalibrated_risk),
        *result.baselines.items(),
    ]
    return display.card(
        f"{result.case_id}: {failure or f'risk {_risk(result.risk)}'}",
        display.paragraph(outcome.question if outcome else ""),
        display.paragraph(result.conclusion),
        display.paragraph(f"Outcome: {display.happened(outcome.happened)}" if outcome else ""),
        display.table(("by", "risk"), [(name, _risk(risk)) for name, risk in risks if risk is not None]),
        *_folded_stages(result),
    )


def _risk(risk: float | None) -> str:
    return "" if risk is None else display.risk(risk)


def _folded_stages(result: "Result") -> list[str]:
    return [
        display.folded(
            f"{number}. {stage.name}: {', '.join(stage.experts) or 'nobody was consulted'}"
            + f" (risk {_risk(stage.risk)})" * (stage.risk is not None),
            *_stage_tables(stage),
        )
        for number, stage in enumerate(result.stages, 1)
    ]


def _differential_table(title: str, differential: tuple[Candidate, ...]) -> str | None:
    return display.table(
        (title, "probability"), [(c.full_name, display.percent(c.probability)) for c in differential]
    )


def _answer(opinion: Opinion) -> str:
    leaders = (f"{h.full_name} {display.percent(h.probability)}" for h in opinion.hypotheses[:3])
    return _risk(opinion.risk) or ", ".join(leaders)


def _stage_tables(stage: "StageResult") -> list[str | None]:
    has_risks = any(opinion.risk is not None for opinion in stage.opinions)
    return [
        display.table(
            ("id", "kind", "evidence"), [(e.id, e.modality, e.text or e.image) for e in stage.evidence]
        ),
        display.table(
            ("consulted", "why"),
            [(e, r.reasons.get(e)) for r in stage.routing for e in r.experts + r.standing],
        ),
        display.table(
            ("opinion of", "risk" if has_risks else "leading", "reasoning"),
            [(o.expert, _answer(o), o.reasoning) for o in stage.opinions],
        ),
        display.table(
            ("written by", "step", "text"),
            [(o.expert, step.name, step.text) for o in stage.opinions for step in o.steps],
        ),
        display.table(("no opinion from", "cause"), [(f.expert, f.cause) for f in stage.failures]),
        _differential_table("fused differential", stage.differential),
        display.paragraph("" if stage.risk is None else f"Fused risk: {_risk(stage.risk)}"),
    ]
