"""Showing what a study would spend."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from rich.table import Column, Table

from expert_router.core.usage import Usage
from expert_router.llm.budget import Spending, total_spending
from expert_router.report.text import plain


def estimate_table(usages: Mapping[str, Usage], total: Usage) -> Table:
    figures = (
        Column(heading, justify="right") for heading in ("calls", "tokens read", "tokens written", "cost")
    )
    table = Table(
        Column("still to run", overflow="fold"), *figures, box=None, pad_edge=False, header_style="dim"
    )
    for title, usage in [*usages.items(), ("total", total)]:
        counts = (f"{count:,}" for count in (usage.calls, usage.prompt_tokens, usage.completion_tokens))
        cost = "unknown" if usage.cost is None else f"${usage.cost:,.2f}"
        table.add_row(plain(title), *counts, cost, style="bold" if usage is total else None)
    return table


def warn_of_caps(estimate: Usage, limits: Mapping[str, Any], earlier: Sequence[Spending]) -> None:
    spent = total_spending(earlier)
    needed = {
        "max_calls": spent.calls + estimate.calls,
        "max_cost": spent.paid + spent.held + (estimate.cost or 0),
    }
    for cap, amount in needed.items():
        if cap in limits and amount > float(limits[cap]):
            need = (
                f"The whole study may need {f'${amount:,.2f}' if cap == 'max_cost' else f'{amount:,} calls'}"
            )
            warnings.warn(f"{need}, and {cap} is {limits[cap]}, so it may stop early.", stacklevel=4)
