"""A single request to a model and its raw reply."""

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

    def with_note(self, note: str) -> "Request":
        """Within the last message: to make room for one more, Ollama would drop the evidence whole."""
        *earlier, last = self.messages
        content = last["content"]
        if last["role"] != "user":
            return replace(self, messages=[*self.messages, {"role": "user", "content": note}])
        longer = (
            f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
        )
        return replace(self, messages=[*earlier, last | {"content": longer}])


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

    def price(self) -> Price | None:
        """None if it is not known."""
