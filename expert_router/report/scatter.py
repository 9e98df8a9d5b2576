"""The scatter plot of scores against labels."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from expert_router.core.errors import InputError
from expert_router.eval.agreement import Agreement
from expert_router.eval.statistics import Floats
from expert_router.report.plotting import check_plot, printable, save_plot, style_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Text

_MEASURES = {"f1": "ClinFEScore F1", "precision": "ClinFEScore precision", "recall": "ClinFEScore recall"}
_MOST_LEVELS = 12
_NAMED = 5
_BLUE, _ORANGE, _INK, _GREY = "#0072b2", "#d55e00", "#222222", "#666666"
_LONGEST_NAME, _TICK_LINE = 28, 12
_GAP, _RING, _GRID = 4, 10, 10
"""In pixels: the space around a text, a ring's radius, and the step between the places tried for a name."""
_MOST_DOTS = 300


def plot_agreement(agreement: Agreement, path: str | Path | None = None) -> "Figure":
    """Draw each item's score against its label, and save it as PNG, SVG or PDF if `path` is given.

    Raises:
        InputError: matplotlib is not installed, or the file cannot be written.
    """
    check_plot(path)
    if not agreement.points:
        raise InputError("This agreement has no points to draw: they are not kept in JSON.")
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 5), dpi=150, layout="constrained")
    axes = figure.add_subplot()
    labels = np.array([point.label for point in agreement.points])
    scores = np.array([point.score for point in agreement.points])
    levels = np.unique(labels)
    stepped = len(levels) <= _MOST_LEVELS
    across = labels.copy()
    if stepped:
        across += np.random.default_rng(0).uniform(-0.18, 0.18, len(labels)) * np.diff(levels).min()
    opacity = float(np.clip(8 / np.sqrt(len(labels)), 0.15, 0.8))
    axes.scatter(across, scores, s=22, color=_BLUE, alpha=opacity, linewidths=0, label="Item")
    if stepped:
        means = [scores[labels == level].mean() for level in levels]
        axes.plot(
            levels, means, color=_INK, marker="D", markersize=5, linewidth=1, label="Mean at each label"
        )
    else:
        line = np.polyval(np.polyfit(labels, scores, 1), levels[[0, -1]])
        axes.plot(levels[[0, -1]], line, color=_INK, linewidth=1, label="Least-squares line")
        axes.locator_params(axis="x", nbins=6)
    _describe(figure, axes, agreement, stepped)
    spots = np.column_stack([across, scores])
    place = {point.id: number for number, point in enumerate(agreement.points)}
    worst = [point.id for point in agreement.worst[:_NAMED]]
    ringed = spots[[place[name] for name in worst]]
    if worst:
        axes.scatter(
            ringed[:, 0],
            ringed[:, 1],
            s=55,
            facecolors="none",
            edgecolors=_ORANGE,
            label="Worst disagreements",
            zorder=3,
        )
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    if stepped:
        _fit_ticks(figure, axes, levels, [_tick(level, agreement.scale) for level in levels])
    # The names are placed by their size on the page, so nothing may move after this.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    _name_points(axes, [_shortened(printable(name)) for name in worst], ringed, spots)
    if path is not None:
        save_plot(figure, path)
    return figure


def _tick(level: float, scale: tuple[str, ...]) -> str:
    if not scale:
        return f"{level:.3g}"
    return printable(scale[int(level)]) if level.is_integer() else ""


def _describe(figure: "Figure", axes: "Axes", agreement: Agreement, stepped: bool) -> None:
    measure = _MEASURES.get(agreement.measure, "Score")
    figures = {"Spearman": agreement.spearman, "Pearson": agreement.pearson, "AUROC": agreement.auroc}
    figure.suptitle(f"{measure} against {agreement.n:,} labels", fontweight="bold", fontsize=12)
    axes.set_title(
        "    ".join(f"{name} {value:.2f}" for name, value in figures.items() if value),
        fontsize=9,
        color=_GREY,
    )
    axes.set_xlabel("Label (points spread sideways to show ties)" if stepped else "Label")
    axes.set_ylabel(measure)
    if agreement.signature:
        axes.set_ylim(-0.05, 1.05)
    axes.margins(x=0.08)
    style_axes(axes)


def _fit_ticks(figure: "Figure", axes: "Axes", levels: Floats, ticks: Sequence[str]) -> None:
    """Level if they fit, wrapped if that helps, or else upright. Those that still touch are left out."""
    wrapped = [textwrap.fill(tick, _TICK_LINE, max_lines=3, placeholder="…") for tick in ticks]
    upright = [_shortened(tick) for tick in ticks]
    for texts, rotation in ((upright, 0), (wrapped, 0), (upright, 90)):
        axes.set_xticks(levels, texts, rotation=rotation, parse_math=False)
        figure.draw_without_rendering()
        if not (crowded := _crowded(axes.get_xticklabels())):
            return
    axes.set_xticks(levels, ["" if place in crowded else text for place, text in enumerate(texts)])


def _crowded(ticks: Sequence["Text"]) -> set[int]:
    """The places of those that run into the last one kept."""
    crowded, edge = set(), -np.inf
    for place, tick in enumerate(ticks):
        box = tick.get_window_extent()
        if tick.get_text() and box.x0 < edge + _GAP:
            crowded.add(place)
        elif tick.get_text():
            edge = box.x1
    return crowded


def _shortened(text: str) -> str:
    """From the middle, since long ids mostly differ at one end."""
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"


def _name_points(axes: "Axes", names: Sequence[str], spots: Floats, every_spot: Floats) -> None:
    """Each name takes the nearest free place that hides few points and no line. Sizes are in pixels."""
    frame = axes.get_window_extent().padded(-_GAP)
    to_pixels, to_data = axes.transData.transform, axes.transData.inverted().transform
    rings, dots = to_pixels(spots), to_pixels(every_spot[:: len(every_spot) // _MOST_DOTS + 1])
    grid = np.mgrid[frame.x0 : frame.x1 : _GRID, frame.y0 : frame.y1 : _GRID].reshape(2, -1).T
    taken = [(ring, np.full(2, _RING)) for ring in rings]
    corners = to_pixels(axes.lines[0].get_xydata())
    lines = np.linspace(corners[:-1], corners[1:], 100 // (len(corners) - 1)).reshape(-1, 2)
    for name, ring in zip(names, rings, strict=True):
        x, y = to_data(ring)
        text = axes.text(x, y, name, ha="center", va="center", fontsize=8, color=_ORANGE, parse_math=False)
        half = np.asarray(text.get_window_extent().size) / 2 + _GAP
        is_free = ((grid - half >= frame.min) & (grid + half <= frame.max)).all(axis=1)
        for centre, size in taken:
            is_free &= (np.abs(grid - centre) >= half + size).any(axis=1)
        if not is_free.any():
            text.remove()
            continue
        centres = grid[is_free]
        ends = np.clip(ring, centres - half, centres + half)
        paths = ring + (ends - ring)[:, None] * np.linspace(0, 1, 20)[:, None]
        hidden, struck = (
            (np.abs(centres[:, None] - p) < half).all(axis=2).sum(axis=1) for p in (dots, lines)
        )
        crossing = sum((np.abs(paths - c) < size).all(axis=2).any(axis=1) for c, size in taken[len(rings) :])
        reach = np.hypot(*(ends - ring).T)
        # A name right beside another ring would be read as that one's.
        misleads = (np.abs(centres[:, None] - rings) < half + 2 * _RING).all(axis=2).any(axis=1) & (
            reach > 2 * _RING
        )
        cost = reach + 15 * np.minimum(hidden, 8) + 200 * ((struck > 0) + crossing) + 100 * misleads
        best = int(cost.argmin())
        text.set_position(tuple(to_data(centres[best])))
        axes.plot(*to_data([ring, ends[best]]).T, color=_ORANGE, linewidth=0.5, scalex=False, scaley=False)
        taken.append((centres[best], half))
        lines = np.vstack([lines, paths[best]])
