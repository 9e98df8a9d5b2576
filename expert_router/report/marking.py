"""A text cut into pieces by what became of its facts."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from expert_router.eval.scoring.score import Fact, FactOutcome, OutcomeKind, Score, fact_outcomes


class Piece(NamedTuple):
    text: str
    kind: OutcomeKind | None = None
    reason: str = ""


def marked_texts(conclusion: str, score: Score) -> tuple[list[Piece], list[Piece]]:
    """The conclusion and the reference. They are cut here, since a browser counts characters differently."""
    outcomes = fact_outcomes(score)
    return (
        _pieces(conclusion, [(outcome.prediction, outcome) for outcome in outcomes]),
        _pieces(score.reference, [(outcome.reference, outcome) for outcome in outcomes]),
    )


def _pieces(text: str, facts: Iterable[tuple[Fact | None, FactOutcome]]) -> list[Piece]:
    spans = [(fact.span, outcome) for fact, outcome in facts if fact and fact.span]
    owners: list[FactOutcome | None] = [None] * len(text)
    # The longest first, so that a fact inside another still shows.
    for (start, end), outcome in sorted(spans, key=lambda item: item[0][0] - item[0][1]):
        owners[start:end] = [outcome] * len(text[start:end])
    pieces = []
    for owner, stretch in groupby(zip(text, owners, strict=True), key=lambda pair: pair[1]):
        words = "".join(character for character, _ in stretch)
        pieces.append(Piece(words, owner.kind, owner.reason) if owner else Piece(words))
    return pieces
