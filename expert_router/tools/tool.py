"""What every tool is: a name, typed arguments, and a function that gives text or a picture."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from expert_router.core.errors import ExpertRouterError
from expert_router.core.opinion import Citation
from expert_router.core.staging import NumberedEvidence
from expert_router.memory.aids import Aids

MAX_OUTPUT_CHARACTERS = 4000
"""Longer output is cut, so a tool that pages keeps each page under this."""

Options = Mapping[str, str]
"""What follows a tool's name: `web=A` gives `{"": "A"}`; `images.classify=B` gives `{"classify": "B"}`."""


class ToolError(ExpertRouterError):
    """A call gave nothing. The expert is told this message, and the case goes on."""


@dataclass(frozen=True)
class ToolOutput:
    text: str
    picture: str | None = None
    """A `data:image/...` address, for a model that sees images."""
    found: tuple[Citation, ...] = ()
    """What a search returned or a call opened. It may be opened later, and cited."""
    withheld: tuple[str, ...] = ()
    """The ids of what was left out because it is the case's own article."""


@dataclass(frozen=True)
class ToolScope:
    """All that a call may know. Tools serve many cases at once, so they keep nothing about any of them."""

    evidence: Sequence[NumberedEvidence]
    aids: Aids
    found: Mapping[str, Citation] = field(default_factory=dict)
    """By id, what this expert's earlier calls in this consultation found."""


@dataclass(frozen=True)
class Tool:
    name: str
    """As the model calls it, such as `library_search`."""
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any, ToolScope], Awaitable[ToolOutput]]
    """It takes an instance of `arguments`, and must not block the event loop."""
    depends_on: Callable[[Any, ToolScope], object] = lambda arguments, scope: None
    """Whatever besides the arguments changes a call's output, as JSON data. It is part of the cache key."""
    identity: str = ""
    """The service, model or index behind it. It is part of the cache key and of the run's versions."""
    gives_evidence: bool = False
    """It needs only `image`, an evidence id, and knowledge experts read its output as evidence."""
