"""The scatter plot of scores against labels."""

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

_MEASURES = {"f1": "ClinFEScore F1", "precision": "ClinFEScore precision", "recall": "ClinFEScore recall"}
_MOST_LEVELS = 12
_NAMED = 5
_BLUE, _ORANGE, _INK, _GREY = "#0072b2", "#d55e00", "#222222", "#666666"
_POINTER = {"arrowstyle": "-", "color": _ORANGE, "linewidth": 0.5, "shrinkB": 4, "patchA": None}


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
        axes.set_xticks(levels, [_tick(level, agreement.scale) for level in levels], parse_math=False)
    else:
        line = np.polyval(np.polyfit(labels, scores, 1), levels[[0, -1]])
        axes.plot(levels[[0, -1]], line, color=_INK, linewidth=1, label="Least-squares line")
    _describe(figure, axes, agreement, stepped)
    _name_worst(axes, agreement, across)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    if path is not None:
        save_plot(figure, path)
    return figure


def _tick(level: float, scale: tuple[str, ...]) -> str:
    if not scale:
        return f"{level:.3g}"
    return scale[int(level)] if level.is_integer() else ""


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


def _name_worst(axes: "Axes", agreement: Agreement, across: Floats) -> None:
    place = {point.id: float(x) for point, x in zip(agreement.points, across, strict=True)}
    worst = sorted(agreement.worst[:_NAMED], key=lambda point: (point.score, place[point.id]))
    if not worst:
        return
    xs, ys = [place[point.id] for point in worst], [point.score for point in worst]
    axes.scatter(xs, ys, s=55, facecolors="none", edgecolors=_ORANGE, label="Worst disagreements", zorder=3)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    line_height = (top - bottom) * 0.045
    for third, inward in enumerate((1, 1, -1)):
        # In each third of the plot names stand in a column, a line apart, so that tied points stay legible.
        side = [point for point in worst if int(3 * (place[point.id] - left) / (right - left)) == third]
        if not side:
            continue
        column = inward * max(inward * place[point.id] for point in side) + inward * (right - left) * 0.07
        heights: list[float] = []
        for point in side:
            heights.append(max(point.score, heights[-1] + line_height) if heights else point.score)
        overshoot = max(0.0, heights[-1] + line_height - top)
        for point, height in zip(side, heights, strict=True):
            axes.annotate(
                printable(point.id)[:24],
                (place[point.id], point.score),
                (column, height - overshoot),
                ha="left" if inward == 1 else "right",
                va="center",
                fontsize=8,
                color=_ORANGE,
                parse_math=False,
                arrowprops=_POINTER | {"relpos": (0 if inward == 1 else 1, 0.5)},
            )
