"""A single request to a model and its raw reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

Message = dict[str, Any]
"""A chat message in OpenAI's format."""
Schema = dict[str, Any]
Price = tuple[float, float]
"""US dollars for a million tokens read, and for a million written."""
_MOST_TOKENS = 10**8


def writable(text: str) -> str:
    """Half of a surrogate pair cannot be written to any file, and becomes the replacement character."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass(frozen=True)
class Request:
    model: str
    """Which of a panel's models it is for: "experts", "expert ID", "conclusion", "gatekeeper" or "judge"."""
    role: str
    """Who asks, as the ledger names it."""
    messages: list[Message]
    schema: Schema | None
    """The JSON schema that the server is asked to hold the reply to."""
    temperature: float = 0.0
    seed: int = 0
    """It differs between repeats of a run, and between samples of a prompt."""
    tools: list[Schema] | None = None
    """Offered for native calls, in OpenAI's format."""
    turn: int = 0
    """Its place, from 1, among the requests of a question that has tools. Only the ledger reads it."""
    wants_logprobs: bool = False
    """Its reply has a yes or no, whose log-probabilities are asked for."""

    def with_note(self, note: str, pictures: Sequence[Message] = ()) -> "Request":
        """Within the last message: to make room for one more, Ollama would drop the evidence whole."""
        *earlier, last = self.messages
        content: Any
        if last["role"] != "user":
            earlier, last, content = self.messages, {"role": "user"}, note
        elif isinstance(content := last["content"], str):
            content = f"{content}\n\n{note}"
        else:
            content = [*content, {"type": "text", "text": note}]
        if pictures:
            content = [
                *([{"type": "text", "text": content}] if isinstance(content, str) else content),
                *pictures,
            ]
        return replace(self, messages=[*earlier, last | {"content": content}])


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int
    served_by: str
    """The model that really answered, as the server names it."""
    cost: float | None = None
    key: str = ""
    """Where the reply cache keeps it."""
    reasoning: str = ""
    """What the model thought first, if the server gives that apart from the text."""
    was_read_whole: bool = False
    """Its prompt has been checked for a silent cut."""
    calling: Message | None = None
    """If it calls tools natively: its message, as the server wants it sent back."""
    chance_of_yes: float | None = None
    """By the log-probabilities of its answer, if the server gave them."""

    def __post_init__(self) -> None:
        for name in ("text", "reasoning", "served_by"):
            object.__setattr__(self, name, writable(getattr(self, name)))
        if not all(0 <= tokens < _MOST_TOKENS for tokens in (self.prompt_tokens, self.completion_tokens)):
            for name, unknown in {"prompt_tokens": 0, "completion_tokens": 0, "cost": None}.items():
                object.__setattr__(self, name, unknown)


class Transport(Protocol):
    name: str
    address: str | None
    """Of its server, without credentials, if that is not the provider's own."""
    params: dict[str, Any]
    """The user's LiteLLM parameters, with header values and credentials hidden."""

    @property
    def identity(self) -> str:
        """A digest of a LangChain model's own settings. Empty for any other."""

    def prepare(self) -> None:
        """Do whatever is slow before the first request, whose time is counted."""

    async def send(self, request: Request, max_tokens: int) -> Reply:
        """Send exactly one request. A fault is raised as `faults.as_model_error` sorts it."""

    def longest_reply(self, max_tokens: int) -> int:
        """In tokens. Its own limit takes the place of the run's `max_tokens`."""

    def varies(self, temperature: float) -> bool:
        """Whether a request at this temperature, sent again with another seed, is known to be a new draw."""

    def sees_images(self) -> bool | None:
        """None if it is not known."""

    def calls_tools(self) -> bool | None:
        """Whether it has native tool calls. None if it is not known."""

    def price(self) -> Price | None:
        """None if it is not known."""
