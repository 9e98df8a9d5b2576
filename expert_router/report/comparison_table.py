"""A comparison as tables for the terminal. Arms are rows, so that any number fit in 80 columns."""

import json
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table

from expert_router.eval.statistics import Estimate
from expert_router.report.text import plain
from expert_router.runs.comparison.model import SCORE_TITLES, SHARE_TITLES, Arm, Comparison


def comparison_tables(comparison: Comparison) -> Group:
    return Group(*_parts(comparison))


def _parts(comparison: Comparison) -> Iterator[RenderableType]:
    arms = comparison.arms
    yield plain(f"Cases: {comparison.cases:,}, with a reference: {comparison.graded:,}", "bold")
    if comparison.without:
        yield plain(f"Left out for the flag {' or '.join(comparison.without)}: {comparison.left_out:,}")
    yield plain("")
    yield _arms_table(arms)
    for name, title in (SHARE_TITLES | SCORE_TITLES).items():
        if all(getattr(arm, name) for arm in arms):
            yield plain(f"\n{title}{', %' if name in SHARE_TITLES else ''}", "bold")
            yield _quality_table(arms, name)
    if any(arm.measures for arm in arms):
        yield plain("\nStage scores and process measures", "bold")
        yield _measures_table(arms)
    yield plain("\nSpent per case", "bold")
    yield _spending_table(arms)
    yield plain("")
    if comparison.graded:
        against = f" Differences are from {arms[0].name}, paired by case." if len(arms) > 1 else ""
        spread = " SD is the spread between repeats." if any(arm.spread for arm in arms) else ""
        yield plain(f"Brackets hold 95% intervals.{against}{spread}")
    yield from map(plain, comparison.notes)
    if comparison.graded:
        yield plain(f"Signature: {comparison.score_signature}", "dim")


def _table(*headings: str, no_wrap: bool = False) -> Table:
    columns = (Column(heading, justify="right", overflow="fold", no_wrap=no_wrap) for heading in headings)
    return Table(Column("arm", overflow="fold"), *columns, box=None, pad_edge=False, header_style="dim")


def _arms_table(arms: tuple[Arm, ...]) -> Table:
    table = _table("repeats", "failed")
    table.add_column("settings", overflow="fold")
    for arm in arms:
        own, first = arm.settings | arm.versions, arms[0].settings | arms[0].versions
        shown = [
            f"{key}={value if isinstance(value, str) else json.dumps(value)}"
            for key, value in own.items()
            if arm is arms[0] or value != first[key]
        ]
        same = "" if arm is arms[0] else "as the first"
        table.add_row(plain(arm.name), str(arm.repeats), f"{arm.failed:,}", plain(" ".join(shown) or same))
    return table


def _quality_table(arms: tuple[Arm, ...], name: str) -> Table:
    scale, spec = (100, ".1f") if name in SHARE_TITLES else (1, ".3f")
    has_repeats = any(arm.spread for arm in arms)
    table = _table("value", *["SD"] * has_repeats, *["difference", "p"] * (len(arms) > 1), no_wrap=True)
    for arm in arms:
        cells = [_scaled(getattr(arm, name), scale, spec)]
        if has_repeats:
            cells.append(f"{arm.spread[name] * scale:{spec}}" if arm.spread else "")
        if difference := arm.differences.get(name):
            cells += [_scaled(difference, scale, f"+z{spec}"), f"{difference.p_value:.3f}"]
        table.add_row(plain(arm.name), *map(plain, cells))
    return table


def _measures_table(arms: tuple[Arm, ...]) -> Table:
    table = _table("value", "difference", "p")
    for name in dict.fromkeys(name for arm in arms for name in arm.measures):
        table.add_row(plain(name.replace("_", " "), "bold"))
        for arm in (arm for arm in arms if name in arm.measures):
            difference = arm.differences.get(name)
            tested = [f"{difference:+z.3f}", f"{difference.p_value:.3f}"] if difference else []
            table.add_row(*map(plain, [f"  {arm.name}", f"{arm.measures[name]:.3f}", *tested]))
    return table


def _scaled(estimate: Estimate, scale: int, spec: str) -> str:
    low, high = estimate.ci
    return format(Estimate(value=estimate.value * scale, ci=(low * scale, high * scale)), spec)


def _spending_table(arms: tuple[Arm, ...]) -> Table:
    table = _table("experts\na stage", "consul-\ntations", "calls", "tokens", "cost", "seconds", no_wrap=True)
    for arm in arms:
        table.add_row(
            plain(arm.name),
            f"{arm.experts_per_stage:.1f}",
            f"{arm.consultations:.1f}",
            f"{arm.calls:.1f}",
            "unknown" if arm.tokens is None else f"{arm.tokens:,.0f}",
            _dollars(arm.cost),
            f"{arm.seconds:,.2f}",
        )
    return table


def _dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return "<$0.0001" if 0 < cost < 0.0001 else f"${cost:,.4f}"
