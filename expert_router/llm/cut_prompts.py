"""Noticing that a server has cut a prompt to its context window without saying so.

Too few tokens for a prompt's size is only a suspicion, since tokenizers differ. The proof is that a longer
prompt counts exactly the same. A slight cut to an unusual window, or one by a server that reports no tokens,
is not noticed.
"""

from dataclasses import replace

from expert_router.llm.budget import prompt_texts
from expert_router.llm.faults import PromptTooLongError
from expert_router.llm.transport import Reply, Request

_BYTES_A_TOKEN = 4
_SUSPECT_BELOW = 0.7
"""Of the tokens expected."""
_FEWEST = 256
"""No window is smaller. A server that reports less is not counting."""
_WINDOW_STEP, _PAST_A_STEP = 512, (0, 2)
"""A slight cut leaves a count that fits the size, but it is a usual window, or half of one and two more."""
_ADDED = "This sentence only makes the prompt a little longer."


def _share(request: Request, reply: Reply) -> float:
    # A server that ignores tools does not count them either.
    size = sum(len(text.encode()) for text in prompt_texts(replace(request, tools=None))[0])
    return reply.prompt_tokens * _BYTES_A_TOKEN / max(size, 1)


def lengthened(request: Request) -> Request:
    """Before any native tool calls: to make room for their results, Ollama drops the evidence whole."""
    calls = (place for place, message in enumerate(request.messages) if message.get("tool_calls"))
    first = next(calls, 0) or len(request.messages)
    longer = replace(request, messages=request.messages[:first]).with_note(_ADDED)
    return replace(request, messages=longer.messages + request.messages[first:], role="check")


def cut_error(tokens: int) -> PromptTooLongError:
    return PromptTooLongError(
        f"The server cut the prompt to {tokens} tokens, so evidence was lost. "
        "Raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama)."
    )


class CutPrompts:
    """What is known of how one server counts."""

    def __init__(self) -> None:
        self._suspect_below = _SUSPECT_BELOW
        self._cuts_to: set[int] = set()

    def suspects(self, request: Request, reply: Reply) -> bool:
        return reply.prompt_tokens >= _FEWEST and (
            reply.prompt_tokens % _WINDOW_STEP in _PAST_A_STEP
            or reply.prompt_tokens in self._cuts_to
            or _share(request, reply) < self._suspect_below
        )

    def needs_no_proof(self, request: Request, reply: Reply) -> bool:
        return reply.prompt_tokens in self._cuts_to and _share(request, reply) < _SUSPECT_BELOW

    def is_cut(self, request: Request, reply: Reply, longer: Reply) -> bool:
        if longer.prompt_tokens == reply.prompt_tokens:
            self._cuts_to.add(reply.prompt_tokens)
            return True
        # This server counts low, and must not be asked everything twice.
        self._suspect_below = min(self._suspect_below, 0.9 * _share(request, reply))
        return False
