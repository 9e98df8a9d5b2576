"""How a case's risk moved from stage to stage."""

from dataclasses import dataclass

from expert_router.core.results import Result


@dataclass(frozen=True)
class RiskCourse:
    """Each list has a place for each stage, which is None where no risk was given."""

    stages: list[str]
    fused: list[float | None]
    experts: list[tuple[str, list[float | None]]]
    """In the order first heard, with the last risk that each gave at a stage."""


def risk_course(result: Result) -> RiskCourse:
    said = [{o.expert: o.risk for o in stage.opinions if o.risk is not None} for stage in result.stages]
    heard = dict.fromkeys(expert for risks in said for expert in risks)
    return RiskCourse(
        [stage.name for stage in result.stages],
        [stage.risk for stage in result.stages],
        [(expert, [risks.get(expert) for risks in said]) for expert in heard],
    )
