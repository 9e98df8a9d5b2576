"""Where each mark of the plot of quality against calls goes. The page draws them as SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

from expert_router.eval.statistics import Estimate

WIDTH, HEIGHT = 400, 300
LEFT, RIGHT, TOP, BOTTOM = 44, 392, 10, 262
_RADIUS, _LINE = 4, 12
_LETTER = 6.1
"""At the labels' size, no usual font is wider on average."""
_LONGEST_LABEL, _MOST_LABELS = 22, 40
_MARGIN, _FAR = 22, 70


class PlottedArm(NamedTuple):
    """An arm, as the plot takes it."""

    name: str
    label: str
    colour: int | str
    curve: str
    """The same for arms that differ only in k."""
    top_k: int
    spent: float
    quality: Estimate
    link: str
    """Empty for a baseline, which has no report."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


@dataclass
class Mark:
    arm: PlottedArm
    x: float
    y: float
    low: float
    high: float
    box: Box | None = None
    """Of its label. None if there is no room, and then only the pointer names it."""
    line_end: tuple[float, float] | None = None
    """Where the line to its label ends, if it needs one."""

    @property
    def place(self) -> tuple[float, float]:
        return self.x, self.y

    @property
    def label(self) -> str:
        whole = self.arm.label
        return whole if len(whole) <= _LONGEST_LABEL else whole[: _LONGEST_LABEL - 1] + "…"


@dataclass(frozen=True)
class Plot:
    marks: list[Mark]
    curves: list[list[Mark]]
    across: list[tuple[float, str]]
    up: list[tuple[float, str]]
    is_spread: bool
    """Some marks were moved sideways, since they would have hidden each other."""


def _across(spent: Sequence[float]) -> tuple[list[float], list[tuple[float, str]]]:
    """On a log scale, which is shifted by 1 where an arm spent nothing."""
    shift = 0 if min(spent) > 0 else 1
    low, high = (math.log(amount + shift) for amount in (min(spent), max(spent)))
    low, high = (low - 0.7, high + 0.7) if high - low < 0.1 else (low, high)

    def place(amount: float) -> float:
        return LEFT + _MARGIN + (math.log(amount + shift) - low) / (high - low) * (RIGHT - LEFT - 2 * _MARGIN)

    steps = (1, 2, 3, 5) if high - low > 2 else (1, 1.5, 2, 3, 4, 5, 7)
    ticks: list[tuple[float, str]] = []
    for tick in [0] * shift + [step * 10**power for power, step in product(range(5), steps)]:
        if LEFT <= place(tick) <= RIGHT - 6 and (not ticks or place(tick) - ticks[-1][0] > 24):
            ticks.append((place(tick), f"{tick:g}"))
    return [place(amount) for amount in spent], ticks


def lay_out(arms: Sequence[PlottedArm], *, is_share: bool, is_fine: bool = False) -> Plot:
    lowest, highest = min(arm.quality.ci[0] for arm in arms), max(arm.quality.ci[1] for arm in arms)
    step = next(step for step in (*[0.01] * is_fine, 0.02, 0.05, 0.1, 0.2) if highest - lowest <= 7 * step)
    first, last = (
        max(0, math.floor(lowest / step - 0.01)),
        min(round(1 / step), math.ceil(highest / step + 0.01)),
    )

    def height(value: float) -> float:
        return BOTTOM - 8 - (value / step - first) / (last - first) * (BOTTOM - TOP - 16)

    places, across = _across([arm.spent for arm in arms])
    marks = [
        Mark(arm, x, height(arm.quality.value), height(arm.quality.ci[0]), height(arm.quality.ci[1]))
        for arm, x in zip(arms, places, strict=True)
    ]
    curves: dict[str, list[Mark]] = {}
    for mark in sorted(marks, key=lambda mark: mark.arm.top_k):
        curves.setdefault(mark.arm.curve, []).append(mark)
    if len(marks) <= _MOST_LABELS:
        _spread(marks)
        pairs = (pair for curve in curves.values() for pair in pairwise(curve))
        _place_labels(marks, [dot for start, end in pairs for dot in _dots_between(start.place, end.place)])
    up = [
        (height(n * step), f"{n * step:.0%}" if is_share else f"{n * step:.2f}")
        for n in range(first, last + 1)
    ]
    is_spread = any(mark.x != x for mark, x in zip(marks, places, strict=True))
    return Plot(marks, [curve for curve in curves.values() if curve[1:]], across, up, is_spread)


def _dot(x: float, y: float) -> Box:
    return Box(x - _RADIUS - 0.5, y - _RADIUS - 0.5, x + _RADIUS + 0.5, y + _RADIUS + 0.5)


def _spread(marks: Sequence[Mark]) -> None:
    for place, mark in enumerate(marks):
        tries = (mark.x + side * steps * 3 for steps in range(30) for side in (1, -1))
        free = (
            x
            for x in tries
            if LEFT + _RADIUS < x < RIGHT - _RADIUS
            and not any(_dot(x, mark.y).meets(_dot(other.x, other.y)) for other in marks[:place])
        )
        mark.x = next(free, mark.x)


def _spots(mark: Mark) -> Iterator[tuple[Box, bool]]:
    """Nearest first."""
    width = _LETTER * sum(1 if letter.isascii() else 1.8 for letter in mark.label)
    for distance in (6, *range(18, 110, 7)):
        # An upright line to a label would be lost in the interval.
        upright = ((0, -1), (0, 1)) if distance == 6 else ()
        for across, up in ((1, -1), (-1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0), *upright):
            sideways = min(distance, 12 + distance / 6) * (0.7 if up else 1)
            x = mark.x + across * (sideways + width / 2)
            y = mark.y + up * (distance * (0.6 if across else 1) + _LINE / 2)
            yield Box(x - width / 2, y - _LINE / 2, x + width / 2, y + _LINE / 2), distance > 6
    # In a crowd, anywhere that is free.
    anywhere = product(range(LEFT, WIDTH, 20), range(TOP, BOTTOM, _LINE))
    boxes = (Box(left, top, left + width, top + _LINE) for left, top in anywhere)
    yield from ((box, True) for box in sorted(boxes, key=lambda box: _gap(box, mark)))


def _dots_between(start: tuple[float, float], end: tuple[float, float]) -> list[Box]:
    steps = max(1, round(math.dist(start, end) / 2))
    points = (
        [a + (b - a) * step / steps for a, b in zip(start, end, strict=True)] for step in range(1, steps)
    )
    return [Box(x - 1, y - 1, x + 1, y + 1) for x, y in points]


def _nearest(box: Box, mark: Mark) -> tuple[float, float]:
    return min(max(mark.x, box.left), box.right), min(max(mark.y, box.top), box.bottom)


def _gap(box: Box, mark: Mark) -> float:
    return math.dist(_nearest(box, mark), mark.place)


def _place_labels(marks: Sequence[Mark], curves: Sequence[Box]) -> None:
    """A label stands nearer to its mark than to any other, or has a line, which crosses as a last resort."""
    shapes, written = [*curves, *(_dot(*mark.place) for mark in marks)], list[Box]()
    for mark in marks:
        others = [other for other in marks if other is not mark]
        for may_cross, (box, is_far) in product((False, True), _spots(mark)):
            if not may_cross and _gap(box, mark) > _FAR:
                continue
            is_inside = box.left > LEFT and box.right < WIDTH and box.top > 0 and box.bottom < BOTTOM
            if not is_inside or any(map(box.meets, shapes + written)):
                continue
            line = _dots_between(mark.place, _nearest(box, mark)) if is_far else []
            obstacles = [*written, *(_dot(*other.place) for other in others)]
            is_crossed = not may_cross and any(
                dot.meets(obstacle) for dot in line[1:] for obstacle in obstacles
            )
            if not is_crossed and (is_far or all(_gap(box, other) > _gap(box, mark) + 3 for other in others)):
                mark.box, mark.line_end = box, _nearest(box, mark) if is_far else None
                written += [box, *line]
                break
