"""What the panel may draw on for one case, besides its evidence."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from expert_router.core.case import Evidence

if TYPE_CHECKING:
    from expert_router.memory.library.view import LibraryView


@dataclass(frozen=True)
class Example:
    """A solved case, as a prompt shows it."""

    evidence: tuple[Evidence, ...]
    answer: str


@dataclass(frozen=True)
class Aids:
    """Made outside the graph, so that the panel never sees what they were chosen by."""

    library: "LibraryView | None" = None
    """The library and the lessons, less what is withheld from this case."""
    article: str | None = None
    """The address of the article that the case was taken from. It is only ever used to withhold."""
    examples: tuple[Example, ...] = ()

    @property
    def withheld(self) -> dict[str, str]:
        return self.library.withheld if self.library else {}


_aids: ContextVar[Aids] = ContextVar("aids")


@contextmanager
def aided_by(aids: Aids) -> Iterator[None]:
    token = _aids.set(aids)
    try:
        yield
    finally:
        _aids.reset(token)


def current_aids() -> Aids:
    """Outside a case there are none, so nothing can be reached that has not been screened."""
    return _aids.get(None) or Aids()
