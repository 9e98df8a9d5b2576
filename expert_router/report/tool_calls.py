"""Tool calls as a reader is shown them, on the page and in the terminal."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from expert_router.core.tool_call import ToolCall
from expert_router.report.privacy import Privacy


@dataclass(frozen=True)
class ShownToolCall:
    tool: str
    outcome: str
    """In a few words, none of them the tool's own."""
    arguments: str = ""
    said: str = ""
    """Its output, or its error."""


def _outcome(call: ToolCall) -> str:
    outcome = "failed" if call.error else f"{len(call.found)} found" if call.found else "answered"
    if call.shortened_to is None:
        return outcome
    how = f"cut to {call.shortened_to:,} characters" if call.shortened_to else "left out"
    return f"{outcome}, {how} to fit the prompt"


def shown_tool_calls(
    calls: Iterable[ToolCall], privacy: Privacy, in_full: bool = True
) -> list[ShownToolCall]:
    """Unless `in_full`, without what the tools were asked and what they gave."""
    return [
        ShownToolCall(
            call.tool,
            _outcome(call),
            privacy.reply(json.dumps(call.arguments, ensure_ascii=False)) * in_full,
            (privacy.error(call.error) if call.error else privacy.reply(call.output)) * in_full,
        )
        for call in calls
    ]


def by_reason(withheld: dict[str, str]) -> dict[str, list[str]]:
    reasons: dict[str, list[str]] = {}
    for entry, reason in withheld.items():
        reasons.setdefault(reason, []).append(entry)
    return reasons
