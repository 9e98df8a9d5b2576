"""Calls to a model as a reader is shown them, on the page and in the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from expert_router.llm.ledger import Call
from expert_router.report.privacy import Privacy
from expert_router.report.tries import calls_text, is_asked_again, message_text

NOT_IN_LEDGER = (
    "The ledger, calls.sqlite, is missing or damaged, or does not hold this case's calls. "
    "So their prompts, replies and tokens cannot be shown."
)


@dataclass(frozen=True)
class ShownCall:
    about: str
    """Its model, tokens, cost and time, and why it was sent if it is not the first."""
    parts: list[tuple[str, str]]
    """A title and a text for each message, the reasoning, and the reply or error."""


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def spent(calls: Sequence[Call]) -> str:
    """The tokens and cost of some calls. Empty if there are none."""
    if not calls:
        return ""
    read, written = sum(c.prompt_tokens for c in calls), sum(c.completion_tokens for c in calls)
    cached, paid = sum(c.outcome == "cached" for c in calls), [c for c in calls if c.outcome == "answered"]
    words = [_counted(len(calls), "call")] * (len(calls) > 1)
    if read or written:
        words.append(f"{_counted(read, 'token')} read, {written:,} written")
    else:
        words.append("tokens not reported" if paid or cached else "no reply")
    if any(call.cost is None for call in paid):
        words.append("cost unknown")
    elif paid:
        cost = sum(call.cost or 0.0 for call in paid)
        words.append(f"${cost:.{6 if 0 < cost < 0.001 else 4}f}")
    if cached:
        words.append(f"{f'{cached} ' * (cached < len(calls))}from the cache, not paid for again")
    return ", ".join(words)


def shown_call(call: Call, privacy: Privacy) -> ShownCall:
    about = [
        "asked again after an unusable reply" * is_asked_again(call),
        f"retry {call.retry}" * bool(call.retry),
        privacy.error(call.served_by or call.model),
        spent([call]),
        f"{call.seconds:.1f} s" if call.seconds else "",
    ]
    parts = [(f"Prompt ({m.get('role', 'user')})", message_text(m)) for m in call.prompt]
    if call.turn > 1:  # A tool's error may name its server.
        parts = [(title, privacy.reply(text)) for title, text in parts]
    if call.reasoning:
        parts.append(("Reasoning", privacy.reply(call.reasoning)))
    if call.reply is None:
        parts.append(("Error", privacy.error(call.error or "The run ended before a reply came.")))
    else:
        said = "\n".join(filter(None, [call.reply, calls_text(call.tool_calls)]))
        parts.append(("Raw reply", privacy.reply(said) or "(empty)"))
    return ShownCall("; ".join(filter(None, about)), parts)


def caller(role: str) -> str:
    """Who made a call, in a sentence."""
    names = {"router": "the router", "gatekeeper": "the gatekeeper", "conclusion": "the chair"}
    return names.get(role, role)
