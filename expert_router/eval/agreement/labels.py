"""From labels as people wrote them to numbers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from expert_router.core.errors import InputError
from expert_router.files.tables import listed
from expert_router.files.tables.numbers import is_blank, is_number, read_numbers

AGREED = ""
"""Stands in a rater's place for the label that was settled on, or the only one."""

CANNOT_JUDGE = "cannot judge"
VERDICTS = ("wrong", "partly", "correct")
YES_NO = ("no", "yes")

Written = dict[str, dict[str, tuple[str, str]]]
"""Labels as `(where, text)`, by id and then by rater."""

# From lowest to highest. The first word of a step is its name; the first scale that fits is taken.
_SCALES = (
    ("no|n|false|0", "yes|y|true|1"),
    (
        "wrong|incorrect|not correct|no",
        "partly|partial|partially|partly correct|partially correct|partly right",
        "correct|right|fully correct|yes",
    ),
    ("very poor", "poor", "fair", "good", "very good", "excellent"),
    ("very low", "low", "medium|moderate", "high", "very high"),
    ("strongly disagree", "disagree", "neutral|neither agree nor disagree", "agree", "strongly agree"),
)
_NO_GRADE = re.compile(r"(?:can ?not|can['’]?t|unable to) (?:judge|assess|tell|say)")
# A bare hyphen does not count: `1-Feb` is what a spreadsheet makes of 1/2.
_NUMBERED_WORDS = re.compile(r"(\d+)(?: [-–] | ?[=:(] ?)[^\W\d].*")


@dataclass(frozen=True)
class Labels:
    given: Mapping[str, Mapping[str, float]]
    """By id and then by rater. Blanks are absent, so an id may have none."""
    scale: tuple[str, ...]
    """The words from lowest to highest; empty for numbers."""
    has_agreed: bool
    """Whether there is an `AGREED` label, which then stands in place of the raters' mean."""

    def votes(self, name: str) -> list[float]:
        """The values that make up an item's label."""
        return [
            value
            for rater, value in self.given.get(name, {}).items()
            if not self.has_agreed or rater == AGREED
        ]

    def value(self, name: str) -> float:
        """The label of an item that has votes."""
        return fmean(self.votes(name))

    def level(self, label: str | float) -> float:
        """The number of a label that the user names."""
        words = [label_key(step) for step in self.scale]
        if label_key(str(label)) in words:
            return words.index(label_key(str(label)))
        if (
            not words
            and is_number(str(label))
            and (number := read_numbers([("label", str(label))])[0]) is not None
        ):
            return number
        expected = f"one of {listed(self.scale)}" if words else "a number"
        raise InputError(f"{label!r} is not on the labels' scale: it must be {expected}.")


def read_labels(written: Written, order: Sequence[str] | None) -> Labels:
    """Numbers stay as they are; words become their place on `order`, or on a well-known scale."""
    steps = None if order is None else _own_scale(order)
    own = {word for step in steps or () for word in step}
    columns: dict[str, dict[str, tuple[str, str]]] = {}
    for name, cells in written.items():
        for rater, (where, text) in cells.items():
            if label_key(text) in own or not (is_blank(text) or _NO_GRADE.fullmatch(label_key(text))):
                columns.setdefault(rater, {})[name] = (where, text)
    filled = [cell for column in columns.values() for cell in column.values()]

    given: dict[str, dict[str, float]] = {name: {} for name in written}
    if steps is None and not all(is_number(_leading_number(text)) for _, text in filled):
        steps = _known_scale(filled)
    for rater, column in columns.items():
        values = _places(column.values(), steps) if steps else _numbers(column.values())
        for name, value in zip(column, values, strict=True):
            given[name][rater] = value
    scale = tuple(str(word).strip() for word in order) if order else tuple(step[0] for step in steps or ())
    return Labels(given, scale, has_agreed=AGREED in columns)


def label_key(text: str) -> str:
    """What the ways of writing one label have in common. A table program may save a 4 as 4.0."""
    spaced = re.sub(r"(?<=[^\W\d_])[-_](?=[^\W\d_])", " ", text.casefold())
    key = " ".join(spaced.split()).removesuffix(".")
    return key[:-2] if key.endswith((".0", ",0")) and key[:-2].lstrip("-").isdigit() else key


def _leading_number(text: str) -> str:
    """The 4 of `4 - good`, as survey tools export it."""
    return match[1] if (match := _NUMBERED_WORDS.fullmatch(text)) else text


def _numbers(cells: Iterable[tuple[str, str]]) -> list[float]:
    values = read_numbers([(where, _leading_number(text)) for where, text in cells])
    return [value for value in values if value is not None]


def _own_scale(order: Sequence[str]) -> list[list[str]]:
    words = [label_key(str(word)) for word in order]
    if isinstance(order, str) or len(words) < 2 or len(set(words)) < len(words) or "" in words:
        raise InputError(f"The order must list two or more different labels, lowest first, not {order!r}.")
    return [[word] for word in words]


def _known_scale(cells: Sequence[tuple[str, str]]) -> list[list[str]]:
    scales = [[step.split("|") for step in scale] for scale in _SCALES]
    words = [label_key(text) for _, text in cells]
    fits = [[any(word in step for step in scale) for word in words] for scale in scales]
    for scale, fit in zip(scales, fits, strict=True):
        if all(fit):
            return scale
    numeric = [is_number(_leading_number(text)) for _, text in cells]
    nearest = max([*fits, numeric], key=sum)
    where, text = cells[nearest.index(False)]
    if nearest is numeric:
        raise InputError(
            f"{where}: the label {text[:60]!r} is not a number, as the others are. Mend or clear it."
        )
    raise InputError(
        f"{where}: the label {text[:60]!r} is not on one known scale with the rest: "
        f"{listed(sorted(set(words)))}. "
        'Mend it, or list the labels from lowest to highest with --order "bad,so-so,fine" (order= in Python).'
    )


def _places(cells: Iterable[tuple[str, str]], steps: Sequence[Sequence[str]]) -> list[float]:
    place = {word: float(index) for index, step in enumerate(steps) for word in step}
    values = []
    for where, text in cells:
        if label_key(text) not in place:
            raise InputError(f"{where}: the label {text[:60]!r} is not in the order {listed(place, 20)}.")
        values.append(place[label_key(text)])
    return values
