"""The shapes in which models answer."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, create_model

from expert_router.core.case import DecisionKind
from expert_router.llm.replies import ANY_CASE


def at_most(items: int) -> Any:
    """Small models ramble to the token limit unless the schema stops them. A longer list is still taken."""
    return Field(json_schema_extra={"maxItems": items})


def _short(characters: int) -> Any:
    return Field(json_schema_extra={"maxLength": characters})


def _without_percent_sign(value: object) -> object:
    return float(value.rstrip("% ")) / 100 if isinstance(value, str) and value.endswith("%") else value


_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _short(100)]
_EvidenceIds = Annotated[
    list[
        Annotated[str, BeforeValidator(lambda cited: f"E{cited}" if type(cited) is int else cited), _short(5)]
    ],
    at_most(4),
]


class CandidateReply(BaseModel):
    name: _Name
    probability: Annotated[float, BeforeValidator(_without_percent_sign), Field(allow_inf_nan=False)]


class HypothesisReply(CandidateReply):
    supporting: _EvidenceIds = []
    opposing: _EvidenceIds = []


class RuledOutReply(BaseModel):
    name: _Name
    reason: Annotated[str, _short(160)] = ""


class OpinionReply(BaseModel):
    # Some providers refuse a reply that has a field called "reasoning".
    explanation: Annotated[str, _short(500)] = ""
    hypotheses: Annotated[list[HypothesisReply], at_most(5), Field(min_length=1)]
    ruled_out: Annotated[list[RuledOutReply], at_most(3)] = []
    referrals: Annotated[list[Annotated[str, _short(40)]], at_most(2)] = []
    tests: Annotated[list[Annotated[str, _short(80)]], at_most(3)] = []


class DecisionReply(BaseModel):
    kind: Annotated[DecisionKind, ANY_CASE]
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _short(160)]
    action: Annotated[Literal["start", "stop", "none"], ANY_CASE] = "none"


@cache
def opinion_reply(*, seeks: bool, decides: bool, concludes: bool = False) -> type[OpinionReply]:
    """With room for a query among the tests, for decisions, or for as many hypotheses as a chair has."""
    more: dict[str, Any] = {}
    if concludes:
        more["hypotheses"] = (Annotated[list[HypothesisReply], at_most(10), Field(min_length=1)], ...)
    if seeks:
        more["tests"] = (Annotated[list[Annotated[str, _short(300)]], at_most(3)], [])
    if decides:
        more["decisions"] = (Annotated[list[DecisionReply], at_most(15)], [])
    return create_model("OpinionReply", __base__=OpinionReply, **more)


class ConclusionReply(BaseModel):
    conclusion: Annotated[str, _short(600)]
    diagnosis: _Name
    differential: Annotated[list[CandidateReply], at_most(10)] = []


class PicksReply(BaseModel):
    experts: list[str]


@cache
def picks_reply(experts: tuple[str, ...], count: int) -> type[PicksReply]:
    """The shape of a choice of `count` among `experts`."""
    one_of: Any = Literal[experts]
    limits = Field(min_length=1, json_schema_extra={"minItems": count, "maxItems": count})
    return create_model("PicksReply", __base__=PicksReply, experts=(list[one_of], limits))


def as_probabilities(candidates: Sequence[CandidateReply]) -> list[float]:
    """Servers do not enforce number bounds: percentages are read as such, and an excess is scaled down."""
    stated = [max(candidate.probability, 0.0) for candidate in candidates]
    divisor = max(sum(stated), 100.0 if max(stated, default=0) > 1 else 1.0)
    return [round(probability / divisor, 6) for probability in stated]
