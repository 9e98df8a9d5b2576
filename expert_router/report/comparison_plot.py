"""The plot of quality against what was spent on it."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from expert_router.core.errors import InputError
from expert_router.report.plotting import check_plot, printable, save_plot, style_axes
from expert_router.runs.comparison.model import Comparison

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Eight colours and seven markers: the first 56 arms each get a pair of their own.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#888888")
_MARKERS = "osD^vPX"
_PANELS = {"correct": "Correct", "clinfescore": "Mean ClinFEScore"}
_LEGEND_COLUMNS = 4
_NUDGE_INCHES = 0.1
_NEAR = 0.025


def plot_comparison(comparison: Comparison, path: str | Path | None = None) -> "Figure":
    """Draw quality against model calls, and save it as PNG, SVG or PDF if `path` is given.

    If no arm made a model call, consultations take the place of calls.

    Raises:
        InputError: No case has a reference, matplotlib is not installed, or the file cannot be written.
    """
    check_plot(path)
    if not comparison.graded:
        raise InputError("No case has a reference, so there is no quality to draw.")
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    arms = comparison.arms
    made_calls = any(arm.calls for arm in arms)
    unit = "model calls" if made_calls else "consultations"
    spent = [arm.calls if made_calls else arm.consultations for arm in arms]
    layout = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1)
    figure = Figure(figsize=(10, 5 + len(arms) // _LEGEND_COLUMNS * 0.3), dpi=150, layout=layout)
    for axes, name in zip(figure.subplots(1, 2), _PANELS, strict=True):
        _draw(axes, comparison, name, spent, f"{unit.capitalize()} per case")
    without = f", without {' or '.join(comparison.without)}" if comparison.without else ""
    figure.suptitle(
        printable(f"Quality against {unit}: {comparison.graded:,} cases{without}, with 95% intervals"),
        fontweight="bold",
        fontsize=12,
        parse_math=False,
    )
    legend = figure.legend(
        figure.axes[0].lines,
        [""] * len(arms),
        loc="outside lower center",
        ncols=_LEGEND_COLUMNS,
        frameon=False,
        fontsize=9,
        title=f"Arm ({unit} per case{'' if made_calls else '; no run made a model call'})",
        title_fontsize=9,
    )
    # Set afterwards, since a legend drops labels that start with an underscore.
    for text, arm, amount in zip(legend.get_texts(), arms, spent, strict=True):
        repeats = f", {arm.repeats} repeats" if arm.repeats > 1 else ""
        repeats += f", {arm.failed} failed" if arm.failed else ""
        text.set(text=textwrap.fill(f"{printable(arm.name)} ({amount:.1f}{repeats})", 30), parse_math=False)
    if path is not None:
        save_plot(figure, path)
    return figure


def _draw(axes: "Axes", comparison: Comparison, name: str, spent: list[float], label: str) -> None:
    from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter
    from matplotlib.transforms import offset_copy

    is_log = min(spent) > 0 and max(spent) >= 4 * min(spent)
    if is_log:
        axes.set_xscale("log")
        axes.set_xlim(min(spent) / 1.5, max(spent) * 1.5)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.set_xlim(-0.06 * (max(spent) or 1), 1.2 * (max(spent) or 1))
    estimates = [getattr(arm, name) for arm in comparison.arms]
    low, high = min(e.ci[0] for e in estimates), max(e.ci[1] for e in estimates)
    margin = max(0.02, 0.08 * (high - low))
    axes.set_ylim(max(-0.02, low - margin), min(1.02, high + margin))
    nudges = _nudges(axes, spent)
    for place, (amount, estimate, nudge) in enumerate(zip(spent, estimates, nudges, strict=True)):
        colour, marker = _COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)]
        shift = offset_copy(axes.transData, axes.get_figure(root=True), x=nudge)
        axes.vlines(amount, *estimate.ci, color=colour, linewidth=1.3, transform=shift)
        axes.plot(amount, estimate.value, marker, color=colour, markersize=6.5, transform=shift)
    remarks = ["log scale"] * is_log + ["ties spread sideways"] * any(nudges)
    axes.set_xlabel(f"{label} ({', '.join(remarks)})" if remarks else label)
    axes.set_ylabel(_PANELS[name])
    if name == "correct":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style_axes(axes)


def _nudges(axes: "Axes", spent: list[float]) -> list[float]:
    """In inches, so that arms that spent about the same do not hide each other."""
    across = (axes.transScale + axes.transLimits).transform([(amount, 0) for amount in spent])[:, 0]
    order = np.argsort(across, kind="stable")
    nudges = [0.0] * len(spent)
    for tie in np.split(order, np.flatnonzero(np.diff(across[order]) > _NEAR) + 1):
        for rank, place in enumerate(tie):
            nudges[place] = (rank - (len(tie) - 1) / 2) * _NUDGE_INCHES
    return nudges
