"""Finding, among a case's calls in the ledger, those of the try that gave its result.

The ledger does not number the tries. The result's is usually the last, but a later one may have been
interrupted, or have failed where this one did not. So it is known by its count of calls and its tokens.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from expert_router.core.results import OK, Result
from expert_router.llm.ledger import Call
from expert_router.llm.transport import Message

Ask = list[Call]
"""One question to a model: its rounds of tools, any retries, and any second asking."""

_ASKED_AGAIN = "Your reply could not be used: "


def calls_text(calls: Sequence[Message]) -> str:
    """Native tool calls, a line each."""
    functions = (call.get("function", {}) for call in calls)
    return "\n".join(
        f"Calls {function.get('name')} with {function.get('arguments')}" for function in functions
    )


def message_text(message: Message) -> str:
    content = message.get("content")
    if calls := message.get("tool_calls"):
        return "\n".join(filter(None, [message_text({"content": content}), calls_text(calls)]))
    if not isinstance(content, list):
        return str(content or "")
    return "\n\n".join(
        str(part.get("text", f"[{part.get('type', 'part')}]") if isinstance(part, dict) else part)
        for part in content
    ).replace("[image_url]", "[an image]")


def prompt_text(call: Call) -> str:
    return "\n\n".join(map(message_text, call.prompt))


def is_asked_again(call: Call) -> bool:
    return prompt_text(call).rpartition("\n\n")[2].startswith(_ASKED_AGAIN)


def _follows(call: Call, earlier: Call, causes: set[str]) -> bool:
    if 0 < earlier.turn < call.turn:
        return True
    if earlier.reply is None:
        if call.turn and call.turn == earlier.turn and earlier.refused and earlier.error not in causes:
            return True  # The server refused tools, so they are offered in the prompt.
        # A server that refuses the reply's schema is sent the same again, which is not counted as a retry.
        return call.prompt == earlier.prompt and (call.retry > 0 or earlier.error not in causes)
    is_second = is_asked_again(call) and not is_asked_again(earlier)
    return is_second and prompt_text(call).startswith(prompt_text(earlier))


def _asks(calls: Sequence[Call], result: Result) -> list[Ask] | None:
    """None if the calls cannot be one try: they go back a stage, or one repeats a request not among them."""
    if any((a.stage or inf) > (b.stage or inf) for a, b in pairwise(calls)):
        return None
    causes = {failure.cause for stage in result.stages for failure in stage.failures}
    asks: list[Ask] = []
    for call in calls:
        own = (ask for ask in reversed(asks) if (ask[0].stage, ask[0].role) == (call.stage, call.role))
        if ask := next((ask for ask in own if _follows(call, ask[-1], causes)), None):
            ask.append(call)
        elif call.retry or is_asked_again(call):
            return None
        else:
            asks.append([call])
    return asks


def asks_of(result: Result, calls: Sequence[Call]) -> list[Ask] | None:
    """In the order begun. None if the ledger does not hold the result's try."""
    usage, calls = result.usage, [call for call in calls if call.role != "check" and call.tool is None]
    if not usage.calls:
        return []
    for start in range(len(calls) - usage.calls, -1, -1):
        run = calls[start : start + usage.calls]
        tokens = sum(c.prompt_tokens for c in run), sum(c.completion_tokens for c in run)
        if (
            tokens == (usage.prompt_tokens, usage.completion_tokens)
            and sum(call.outcome == "cached" for call in run) == usage.cached
            and (asks := _asks(run, result))
        ):
            return asks
    # A reply that came after its case had failed is in the ledger, and not in the case's tokens.
    return _asks(calls, result) if result.status != OK and len(calls) == usage.calls else None
