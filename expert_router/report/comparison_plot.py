"""The plot of quality against what was spent on it."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from expert_router.core.errors import InputError
from expert_router.eval.risk import TITLES
from expert_router.report.plotting import check_plot, printable, save_plot, style_axes
from expert_router.runs.comparison.model import Arm, Comparison

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Eight colours and seven markers: the first 56 arms each get a pair of their own.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#888888")
_MARKERS = "osD^vPX"
_PANELS = {"correct": "Correct", "clinfescore": "Mean ClinFEScore"}
_RISK_PANELS = TITLES | {name: f"{TITLES[name]} (lower is better)" for name in ("brier", "ece")}
_LEGEND_COLUMNS = 4
_NUDGE_INCHES = 0.1
_NEAR = 0.025


def _drawn(comparison: Comparison) -> list[Arm]:
    """An arm in which every case failed has no risks to measure."""
    return [arm for arm in comparison.arms + comparison.baselines if arm.brier or not comparison.task]


def nothing_to_draw(comparison: Comparison) -> str:
    """Why, if that is so."""
    if comparison.graded and _drawn(comparison):
        return ""
    needed = "a risk and a known outcome" if comparison.task else "a reference"
    return f"no case has {needed}, so there is no quality to draw"


def plot_comparison(comparison: Comparison, path: str | Path | None = None) -> "Figure":
    """Draw quality against model calls, and save it as PNG, SVG or PDF if `path` is given.

    If no arm made a model call, consultations take the place of calls. Baselines stand at 0, hollow.

    Raises:
        InputError: No case has a reference, matplotlib is not installed, or the file cannot be written.
    """
    check_plot(path)
    if lack := nothing_to_draw(comparison):
        raise InputError(f"{lack.capitalize()}.")
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    arms = _drawn(comparison)
    titles = _RISK_PANELS if comparison.task else _PANELS
    panels = {name: title for name, title in titles.items() if all(getattr(arm, name) for arm in arms)}
    rows = len(panels) // 2
    made_calls = any(arm.calls for arm in arms)
    unit = "model calls" if made_calls else "consultations"
    spent = [arm.calls if made_calls else arm.consultations for arm in arms]
    layout = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1)
    figure = Figure(figsize=(10, 2 + 3 * rows + len(arms) // _LEGEND_COLUMNS * 0.3), dpi=150, layout=layout)
    for axes, name in zip(figure.subplots(rows, 2).flat, panels, strict=True):
        _draw(axes, arms, name, spent, f"{unit.capitalize()} per case")
        axes.set_ylabel(panels[name])
    subject = f"Predicting {comparison.task}," if comparison.task else "Quality"
    without = f", without {' or '.join(comparison.without)}" if comparison.without else ""
    figure.suptitle(
        printable(f"{subject} against {unit}: {comparison.graded:,} cases{without}, with 95% intervals"),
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
        remark = f"{amount:.1f}{repeats}" if arm.runs else arm.strategy
        text.set(text=textwrap.fill(f"{printable(arm.name)} ({remark})", 30), parse_math=False)
    if path is not None:
        save_plot(figure, path)
    return figure


def _draw(axes: "Axes", arms: list[Arm], name: str, spent: list[float], label: str) -> None:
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
        left = -0.15 if name in TITLES else -0.06  # Baselines are spread about 0.
        axes.set_xlim(left * (max(spent) or 1), 1.2 * (max(spent) or 1))
    estimates = [getattr(arm, name) for arm in arms]
    low, high = min(e.ci[0] for e in estimates), max(e.ci[1] for e in estimates)
    margin = max(0.002 if name in TITLES else 0.02, 0.08 * (high - low))
    axes.set_ylim(max(-0.02, low - margin), min(1.02, high + margin))
    nudges = _nudges(axes, spent)
    for place, (amount, estimate, nudge) in enumerate(zip(spent, estimates, nudges, strict=True)):
        colour, marker = _COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)]
        shift = offset_copy(axes.transData, axes.get_figure(root=True), x=nudge)
        axes.vlines(amount, *estimate.ci, color=colour, linewidth=1.3, transform=shift)
        face = colour if arms[place].runs else "white"
        axes.plot(amount, estimate.value, marker, color=colour, mfc=face, markersize=6.5, transform=shift)
    remarks = ["log scale"] * is_log + ["ties spread sideways"] * any(nudges)
    axes.set_xlabel(f"{label} ({', '.join(remarks)})" if remarks else label)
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
