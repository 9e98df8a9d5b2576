"""A score, and the facts behind it."""

from typing import Literal

from expert_router.records import Record

Role = Literal["diagnosis", "cause", "complication", "alternative", "finding"]
Relation = Literal["same", "similar", "subtype", "parent", "related", "conflict", "contradiction"]
Verdict = Literal["correct", "partly", "wrong", "not scored"]


class Fact(Record):
    """One thing that a text states."""

    text: str
    """Its words."""
    span: tuple[int, int] | None
    """Where they stand in the text. None if a judge model reworded them."""
    role: Role
    """The part it plays. An alternative is a diagnosis that is only considered."""
    concept: str | None = None
    """Its Mondo or HPO id, if it has one."""
    polarity: Literal["present", "absent"] = "present"
    """Whether it is affirmed or denied."""
    certainty: Literal["certain", "possible", "unlikely"] = "certain"
    """How firmly."""
    qualifiers: dict[str, tuple[str, ...]] = {}
    """Its side, site, acuity, type (or stage or number), organism and gene."""
    weight: float = 1.0
    """How much it counts in precision or recall."""


class Match(Record):
    """A fact of the prediction paired with a fact of the reference."""

    prediction: Fact
    """The prediction's fact."""
    reference: Fact
    """The reference's fact."""
    relation: Relation
    """What the prediction's fact is to the reference's."""
    precision: float
    """How much of the prediction's fact the reference bears out."""
    recall: float
    """How much of the reference's fact the prediction states."""
    reason: str
    """Why, in words."""


class Unmatched(Record):
    """A fact that the other text does not have."""

    fact: Fact
    """The fact."""
    reason: str
    """Why it has no partner."""


class Score(Record):
    """How well a prediction agrees with a reference."""

    precision: float | None
    """The weighted share of the prediction's facts that the reference bears out. None if not scored."""
    recall: float | None
    """The weighted share of the reference's facts that the prediction states. None if not scored."""
    f1: float | None
    """Their harmonic mean: the ClinFEScore. None if not scored."""
    verdict: Verdict
    """The score as a grade."""
    matches: tuple[Match, ...] = ()
    """The facts that both texts have."""
    missed: tuple[Unmatched, ...] = ()
    """The reference's facts that the prediction lacks."""
    extra: tuple[Unmatched, ...] = ()
    """The prediction's facts that the reference lacks."""
    contradicted: tuple[Match, ...] = ()
    """The facts on which they disagree."""
    reference: str = ""
    """The reference that was used: of several accepted ones, the best fitting."""
    note: str = ""
    """Why it was not scored, or was scored without looking at facts."""
    signature: str
    """The version and settings. Scores compare only if their signatures match."""
