"""A single request to a model and its raw reply."""

from dataclasses import dataclass
from typing import Any, Protocol

from expert_router.errors import ModelError

Message = dict[str, Any]
"""A chat message in OpenAI's format."""


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    schema: dict[str, Any] | None
    """The JSON schema that the server is asked to hold the reply to."""
    temperature: float = 0.0
    seed: int = 0
    """It differs between repeats of a run, and between samples of a prompt."""


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


class SchemaRefusedError(ModelError):
    """The server does not take a JSON schema."""


class Transport(Protocol):
    name: str

    async def send(self, request: Request) -> Reply:
        """Send exactly one request, or raise `ModelError`."""

    def sees_images(self) -> bool | None:
        """None if it is not known."""
