"""One thing that a library holds."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from expert_router.cases.twins import CaseTrace
from expert_router.core.opinion import Citation

Kind = Literal["case", "document", "lesson"]


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    """For a solved case or a lesson, its diagnosis."""
    text: str
    """A line that begins with "#" is a heading."""
    address: str = ""
    other_names: tuple[str, ...] = ()
    """Other wordings of the title."""
    is_diagnosis: bool = False
    """The title is known to be a diagnosis, so it can be put forward even if no ontology has it."""
    traces: tuple[CaseTrace, ...] = ()
    """Of the cases that it was made from. It is withheld from each of them, and from their twins."""
    expert: str = ""
    """Whose lesson it is."""
    wording: str = ""
    """A lesson as a model is told it. Its text holds only what points to its diagnosis."""
    mistaken_for: tuple[str, ...] = ()
    """In a lesson, what its diagnosis was taken for."""

    @property
    def citation(self) -> Citation:
        return Citation(id=self.id, title=self.title, address=self.address)


class Contents(NamedTuple):
    entries: list[Entry]
    left_out: tuple[str, ...] = ()
    """What could not be read, each in a sentence."""
