"""The figures of many scores, with their intervals, and the test of one system against another."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from expert_router.core import display
from expert_router.core.errors import InputError
from expert_router.core.records import Record, with_fields_in_help
from expert_router.eval.scoring.inputs import checked_pairs
from expert_router.eval.scoring.score import Score
from expert_router.eval.statistics import Bootstrap, Difference, Estimate, Figure
from expert_router.files.rows import frame_of

if TYPE_CHECKING:
    from pandas import DataFrame

_FIGURES = ("correct", "f1", "precision", "recall")


@with_fields_in_help
class CorpusScore(Record):
    """One system's outputs, scored. A pair that was not scored stays in every figure, and earns nothing."""

    n: int
    """The number of pairs."""
    correct: Estimate
    """The accuracy: the share whose verdict is "correct"."""
    f1: Estimate
    """The mean ClinFEScore."""
    precision: Estimate
    """The mean precision."""
    recall: Estimate
    """The mean recall."""
    not_scored: int
    """How many pairs could not be scored."""
    differences: dict[str, Difference] = {}
    """This system less the one given as `against`, pair by pair, under each figure's name."""
    scores: tuple[Score, ...]
    """Each pair's score, in the order given."""
    signature: str
    """The version and settings of the score."""

    def to_frame(self) -> "DataFrame":
        """A row for each pair."""
        return frame_of([score.as_row() for score in self.scores])

    def _lines(self) -> list[tuple[str, str, str]]:
        gaps = {name: f"{gap:+z.3f}, p = {gap.p_value:.3f}" for name, gap in self.differences.items()}
        return [(name, str(getattr(self, name)), gaps.get(name, "")) for name in _FIGURES]

    @property
    def _title(self) -> str:
        return f"ClinFEScore of {self.n:,} pairs" + (
            f", {self.not_scored:,} not scored" * bool(self.not_scored)
        )

    def __str__(self) -> str:
        lines = (f"{name:<10} {value}{gap and f'  difference {gap}'}" for name, value, gap in self._lines())
        return "\n".join([f"{self._title}, with 95% intervals", *lines, self.signature])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        headings = ("", "value [95% interval]", "difference" if self.differences else "")
        return display.card(
            self._title, display.table(headings, self._lines()), display.folded("Signature", self.signature)
        )


def _column(values: Any, name: str, frame: Any) -> list[Any]:
    if frame is not None and isinstance(values, str):
        if list(frame.columns).count(values) != 1:
            known = ", ".join(map(repr, frame.columns))
            raise InputError(f"The frame needs one column {values!r} for `{name}`. It has: {known}.")
        return list(frame[values])
    if (
        isinstance(values, str | bytes | Mapping | set)
        or not isinstance(values, Iterable)
        or hasattr(values, "columns")
    ):
        raise InputError(f"The {name} should be a list or a Series, not {type(values).__name__}.")
    return list(values)


def aligned_columns(predictions: Any, references: Any, against: Any, cases: Any) -> dict[str, list[Any]]:
    """Lists of one length, from lists, Series, or a frame and the names of its columns."""
    frame = predictions if hasattr(predictions, "columns") else None
    if frame is not None:
        default = ("prediction", "reference" if references is None else references)
        names = references if isinstance(references, tuple | list) else ()
        is_pair = len(names) == 2 and (isinstance(names, tuple) or names[0] in list(frame.columns))
        predictions, references = names if is_pair else default
    optional = {
        name: values for name, values in (("against", against), ("cases", cases)) if values is not None
    }
    given = {"predictions": predictions, "references": references, **optional}
    indexes = [values.index for values in given.values() if hasattr(values, "iloc")]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise InputError("The Series have different indexes, so their rows may not match. Align them first.")
    columns = {name: _column(values, name, frame) for name, values in given.items()}
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f"{len(values):,} {name}" for name, values in columns.items())
        raise InputError(f"There must be as many of each, but there are {lengths}.")
    if not columns["predictions"]:
        raise InputError("There is nothing to score.")
    for name in columns.keys() & {"predictions", "against"}:
        for row, pair in enumerate(zip(columns[name], columns["references"], strict=True), 1):
            try:
                checked_pairs(*pair)
            except InputError as error:
                raise InputError(f"Row {row:,}: {error}") from error
    return columns


def _figures(scores: Sequence[Score], *, are_independent: bool) -> dict[str, Figure]:
    correct = np.array([[score.verdict == "correct" for score in scores]], dtype=np.float64)
    means = {name: np.array([[getattr(score, name) or 0.0 for score in scores]]) for name in _FIGURES[1:]}
    return {"correct": Figure(correct, is_share=are_independent)} | {n: Figure(v) for n, v in means.items()}


def corpus_score(scores: Sequence[Score], others: Sequence[Score], cases: Sequence[Hashable]) -> CorpusScore:
    bootstrap = Bootstrap(cases)
    own = _figures(scores, are_independent=bootstrap.clusters == len(scores))
    theirs = _figures(others, are_independent=False) if others else {}
    return CorpusScore(
        n=len(scores),
        **{name: figure.estimate(bootstrap) for name, figure in own.items()},
        not_scored=sum(score.f1 is None for score in scores),
        differences={name: own[name].less(figure, bootstrap) for name, figure in theirs.items()},
        scores=tuple(scores),
        signature=scores[0].signature,
    )
