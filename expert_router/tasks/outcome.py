"""The task of predicting whether something will happen to the patient."""

import math
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, create_model, model_validator

from expert_router.core.case import Stage
from expert_router.core.errors import InputError, ModelError
from expert_router.core.opinion import Opinion, RiskSource
from expert_router.core.protocols import Brief
from expert_router.core.results import Conclusion, StageResult
from expert_router.core.settings import Settings
from expert_router.eval.calibration_curve import Curve
from expert_router.experts.model_expert import Question
from expert_router.graph.state import CaseState
from expert_router.llm.yes_or_no import YesOrNo
from expert_router.routing.risks import on_one_side
from expert_router.tasks.base import BaseTask, latest_opinions
from expert_router.tasks.replies import Prose, text, without_percent_sign

_MOST_BESIDE_NO = 0.6
"""A model that writes more has given its confidence in "no"."""
_CHANCE_AUROC = 0.5
"""The weight of an expert whose own is not known."""


def _as_chance(stated: float) -> float | None:
    """Servers do not enforce number bounds, and models also write percentages."""
    return (stated if stated <= 1 else stated / 100) if 0 <= stated <= 100 else None


class _Risk(YesOrNo):
    @model_validator(mode="after")
    def _has_a_risk(self) -> Self:
        if self.chance_of_yes is not None:
            return self
        if (risk := _as_chance(vars(self)["risk"])) is None:
            raise ValueError("risk should be between 0 and 1")
        if vars(self)["answer"] == "no" and risk > _MOST_BESIDE_NO:
            raise ValueError("the answer is no, but risk is high. It should be the chance of yes")
        return self


def _bare_answer(said: object) -> object:
    if isinstance(said, bool):
        return "yes" if said else "no"
    return said.strip(" .").lower() if isinstance(said, str) else said


def _bare_number(said: object) -> object:
    if isinstance(said, bool):
        raise ValueError("it should be a number")
    return without_percent_sign(said.lstrip("<>~≈ ") if isinstance(said, str) else said)


_Answer = Annotated[Literal["yes", "no"], BeforeValidator(_bare_answer)]
_Chance = Annotated[float, BeforeValidator(_bare_number), Field(allow_inf_nan=False)]
_Reasons = Annotated[Prose, text(500, "two or three sentences with the findings that decide it")]


@cache
def risk_reply(*, explains_first: bool) -> type[YesOrNo]:
    """Once a model has written its reasons, its chance of writing yes is all but 0 or 1."""
    fields: dict[str, Any] = {"answer": _Answer, "risk": _Chance}
    reasons: dict[str, Any] = {"explanation": (_Reasons, "")}
    return create_model(
        "RiskReply", __base__=_Risk, **(reasons | fields if explains_first else fields | reasons)
    )


def as_opinion(reply: Any) -> Opinion:
    if reply.chance_of_yes is None:
        return Opinion(risk=_as_chance(reply.risk), risk_source="stated", reasoning=reply.explanation)
    return Opinion(risk=reply.chance_of_yes, risk_source="log-probabilities", reasoning=reply.explanation)


def mean_risk(opinions: Sequence[Opinion], weights: Mapping[str, float]) -> float:
    shares = [weights.get(opinion.expert, _CHANCE_AUROC) for opinion in opinions]
    return math.fsum(s * (o.risk or 0.0) for s, o in zip(shares, opinions, strict=True)) / math.fsum(shares)


def source_of(opinions: Sequence[Opinion]) -> RiskSource:
    first, *others = {opinion.risk_source or "stated" for opinion in opinions}
    return "mixed" if others else first


@dataclass(frozen=True)
class OutcomeTask(BaseTask):
    explains_first: bool = False
    """Samples of one prompt differ only by what is written before the answer."""
    weights: Mapping[str, float] = field(default_factory=dict)
    curve: Curve | None = None
    curve_source: RiskSource | None = None
    """That of the risks which the curve was fitted to."""

    system = "outcome_system"

    @staticmethod
    def takes(stages: Sequence[Stage], settings: Settings) -> bool:
        return settings.task is not None

    def question(self, brief: Brief) -> Question:
        shape = risk_reply(explains_first=self.explains_first)
        return Question(
            (), {"reply": shape}, shape, as_opinion, "outcome_opinion", "the answer to the question"
        )

    def checked(self, opinion: Opinion, brief: Brief, colleagues: Collection[str]) -> Opinion:
        if opinion.risk is None:
            raise InputError(f"The expert {opinion.expert} gave no risk. Return Opinion(risk=...).")
        return opinion.model_copy(update={"risk_source": opinion.risk_source or "stated"})

    def agree(self, opinions: Sequence[Opinion]) -> bool:
        return on_one_side(opinions)

    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult:
        return stage.model_copy(update={"risk": mean_risk(opinions, self.weights)})

    async def close(self, state: CaseState) -> StageResult:
        stage, earlier = state["current"], state["stages"]
        return (
            stage.model_copy(update={"risk": earlier[-1].risk}) if stage.risk is None and earlier else stage
        )

    async def conclude(self, state: CaseState) -> Conclusion:
        if self.chair is None or await self._needs_no_chair(state):
            last = self.without_chair(state)
        else:
            shape = risk_reply(explains_first=False)
            opinions = latest_opinions(state)
            prompt = self.prompter.build(
                "outcome_conclusion", state["evidence"], opinions=opinions, reply=shape
            )
            last = as_opinion(await self.chair.ask(prompt, shape, "conclusion"))
        assert last.risk is not None
        if self.curve_source not in (None, last.risk_source):
            warnings.warn(
                f"The calibration was fitted to risks of the source {self.curve_source!r}, and does not suit "
                f"those of this run that are {last.risk_source!r}. Calibrate a dev run with these settings.",
                stacklevel=1,
            )
        risk = self.curve.at(last.risk) if self.curve else last.risk
        calibrated = ", after calibration" if self.curve else ""
        return Conclusion(
            conclusion=f"Risk: {risk:.1%}{calibrated}. {last.reasoning}".strip(),
            risk=risk,
            risk_source=last.risk_source,
            uncalibrated_risk=last.risk if self.curve else None,
        )

    def without_chair(self, state: CaseState) -> Opinion:
        """The fused risk, with the reasons of the expert who is nearest to it."""
        opinions, fused = state.get("counted", ()), state["stages"][-1].risk
        if fused is None:
            raise ModelError("Nobody was consulted, so there is no risk.")
        nearest = min(opinions, key=lambda opinion: abs((opinion.risk or 0.0) - fused))
        return Opinion(risk=fused, risk_source=source_of(opinions), reasoning=nearest.reasoning)

    @staticmethod
    def placeholder(numbers: Iterator[int]) -> dict[str, object]:
        return {"answer": "no", "risk": 0.45 + next(numbers) % 2 / 10, "explanation": "word " * 70}
