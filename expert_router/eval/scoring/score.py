"""A score, and the facts behind it."""

from typing import Literal, NamedTuple, get_args

from expert_router.core import display
from expert_router.core.records import FlatRow, Record, with_fields_in_help
from expert_router.knowledge.ontology.sameness.pairing import IN_FULL, Relation

Role = Literal[
    "diagnosis", "cause", "complication", "context", "stage", "marker", "alternative", "plan", "finding"
]
Aspect = Literal["diagnosis", "stage", "markers", "plan"]
Verdict = Literal["correct", "partly", "wrong", "not scored"]


@with_fields_in_help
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


@with_fields_in_help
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


@with_fields_in_help
class Unmatched(Record):
    """A fact that the other text does not have."""

    fact: Fact
    """The fact."""
    reason: str
    """Why it has no partner."""


@with_fields_in_help
class Score(Record):
    """How well a prediction agrees with a reference.

    Precision is the sum of weight times credit over the prediction's facts, divided by the sum of their
    weights. Recall is the same over the reference's.

    The verdict is "correct" if the answer is the reference's diagnosis or a more specific one, with no second
    guess and nothing contradicted. Where the reference has no diagnosis, it takes an F1 of 0.85 and no
    findings in conflict. Otherwise it is "partly" if F1 or the diagnosis's aspect reaches 0.45, and else
    "wrong". "not scored" is no grade: the figures are then None, and `note` says why.
    """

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
    rank: int | None = None
    """Where the reference stands: 1 if the answer is correct, or else its place in a ranked list."""
    aspects: dict[Aspect, float] = {}
    """The diagnosis, stage, markers and plan, each scored apart from 0 to 1, where the reference has them."""

    def as_row(self) -> FlatRow:
        """The figures, and the words of the facts behind them, as flat values for a table."""
        outcomes = fact_outcomes(self)
        return {
            **self.model_dump(include={"precision", "recall", "f1", "verdict"}),
            **{
                kind: "; ".join(o.words for o in outcomes if o.kind == kind) for kind in get_args(OutcomeKind)
            },
            **self.model_dump(include={"reference", "note", "signature", "rank"}),
            **{f"{aspect}_score": self.aspects.get(aspect) for aspect in get_args(Aspect)},
        }

    def _repr_html_(self) -> str:
        figures = (
            f"ClinFEScore {self.f1:.3f}: {self.verdict} "
            f"(precision {self.precision:.3f}, recall {self.recall:.3f})"
            if self.f1 is not None
            else "ClinFEScore: not scored"
        )
        facts = [outcome.row for outcome in fact_outcomes(self)]
        return display.card(
            figures,
            display.paragraph(self.note),
            display.table(("fact", "prediction", "reference", "why"), facts),
            display.folded("Signature", self.signature),
        )


OutcomeKind = Literal["matched", "partial", "contradicted", "missed", "extra"]


class FactOutcome(NamedTuple):
    """What became of a fact, or of a pair of facts, as a reader is shown it."""

    kind: OutcomeKind
    prediction: Fact | None
    reference: Fact | None
    reason: str

    @property
    def words(self) -> str:
        return next(fact.text for fact in (self.reference, self.prediction) if fact)

    @property
    def row(self) -> tuple[str | None, ...]:
        return self.kind, *(f.text if f else None for f in (self.prediction, self.reference)), self.reason


def fact_outcomes(score: Score) -> list[FactOutcome]:
    return [
        *(
            FactOutcome(
                "matched" if m.relation in IN_FULL else "partial", m.prediction, m.reference, m.reason
            )
            for m in score.matches
        ),
        *(FactOutcome("contradicted", m.prediction, m.reference, m.reason) for m in score.contradicted),
        *(FactOutcome("missed", None, item.fact, item.reason) for item in score.missed),
        *(FactOutcome("extra", item.fact, None, item.reason) for item in score.extra),
    ]
