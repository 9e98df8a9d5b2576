"""The shapes in which models give a diagnosis."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StringConstraints

from expert_router.core.opinion import Hypothesis, Opinion, RuledOut

_LEAST_PERCENTAGE = 2
"""A likeliest entry of 1.2 is a slip, and not 1.2%."""


def at_most(items: int) -> Any:
    """Small models ramble to the token limit unless the schema stops them. A longer list is still taken."""
    return Field(json_schema_extra={"maxItems": items})


def text(characters: int, example: str) -> Any:
    return Field(json_schema_extra={"maxLength": characters}, examples=[example])


def _within(characters: int) -> AfterValidator:
    """Far past what the schema asks for. A model that writes so much is caught in a loop."""

    def checked(said: str) -> str:
        if len(said) > characters:
            raise ValueError(f"it is far too long, at {len(said):,} characters")
        return said

    return AfterValidator(checked)


def without_percent_sign(value: object) -> object:
    return float(value.rstrip("% ")) / 100 if isinstance(value, str) and value.endswith("%") else value


def _said_or_empty(value: object) -> object:
    """A schema that requires every field draws stand-ins for an empty one."""
    said = value.strip(" .") if isinstance(value, str) else "" if value is None else value
    return (
        "" if str(said).lower() in ("none", "n/a", "null", "unknown", "unspecified", "empty", "-") else said
    )


Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _within(1_000)]
Prose = Annotated[str, _within(20_000)]
_Name = Annotated[Filled, text(100, "bare standard name")]
_Detail = Annotated[
    str, BeforeValidator(_said_or_empty), _within(1_000), text(100, "subtype, gene, side or stage; or empty")
]
_Cited = Annotated[str, BeforeValidator(lambda cited: f"E{cited}" if type(cited) is int else cited)]
_EvidenceIds = Annotated[list[Annotated[_Cited, text(5, "evidence id")]], at_most(4)]


class CandidateReply(BaseModel):
    name: _Name
    detail: _Detail = ""
    probability: Annotated[float, BeforeValidator(without_percent_sign), Field(allow_inf_nan=False)]


class HypothesisReply(CandidateReply):
    supporting: _EvidenceIds = []
    opposing: _EvidenceIds = []


class RuledOutReply(BaseModel):
    name: _Name
    reason: Annotated[Prose, text(160, "why")] = ""


@cache
def opinion_reply(*, seeks: bool, concludes: bool) -> type[BaseModel]:
    """With room for a query among the tests, or for as many hypotheses as a chair has."""
    wanted = Annotated[Prose, text(300 if seeks else 80, "what you would ask or order next")]

    class OpinionReply(BaseModel):
        # Some providers refuse a reply that has a field called "reasoning".
        explanation: Annotated[Prose, text(500, "two or three sentences")] = ""
        hypotheses: Annotated[list[HypothesisReply], at_most(10 if concludes else 5), Field(min_length=1)]
        ruled_out: Annotated[list[RuledOutReply], at_most(3)] = []
        referrals: Annotated[list[Annotated[str, text(40, "colleague")]], at_most(2)] = []
        tests: Annotated[list[wanted], at_most(3)] = []

    return OpinionReply


class ConclusionReply(BaseModel):
    conclusion: Annotated[
        Prose, text(600, "two or three sentences that name the diagnosis and the findings that decide it")
    ]
    diagnosis: Annotated[Filled, text(100, "the bare standard name of the one most likely diagnosis")]
    detail: _Detail = ""
    differential: Annotated[list[CandidateReply], at_most(10)] = []


def as_probabilities(candidates: Sequence[CandidateReply]) -> list[float]:
    """Servers do not enforce number bounds: percentages are read as such, and an excess is scaled down."""
    stated = [max(candidate.probability, 0.0) for candidate in candidates]
    divisor = max(sum(stated), 100.0 if max(stated, default=0) >= _LEAST_PERCENTAGE else 1.0)
    return [round(probability / divisor, 6) for probability in stated]


def as_opinion(reply: Any) -> Opinion:
    return Opinion(
        hypotheses=tuple(
            Hypothesis(**held.model_dump() | {"probability": probability})
            for held, probability in zip(reply.hypotheses, as_probabilities(reply.hypotheses), strict=True)
        ),
        reasoning=reply.explanation,
        ruled_out=tuple(RuledOut(**out.model_dump()) for out in reply.ruled_out),
        referrals=tuple(reply.referrals),
        tests=tuple(reply.tests),
    )
