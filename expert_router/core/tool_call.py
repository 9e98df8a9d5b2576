"""One use of a tool, as it is recorded."""

from pydantic import JsonValue

from expert_router.core.records import Record, stored_if_set

IMAGE_MODEL = "image model output"
"""Modality of the evidence that an image model adds. No clinician has checked it."""
OWN_ARTICLE = "own article"


class Citation(Record):
    """An entry of the library, a lesson, an article or a page."""

    id: str
    """How it is cited and opened, as in "usmle-12"."""
    title: str
    """Its title, or the diagnosis of a solved case."""
    address: str = ""
    """Where it is published, if that is known."""


class ToolCall(Record):
    """What a tool was asked, and what it gave."""

    tool: str
    """Its name, such as "library_search"."""
    arguments: JsonValue
    """As they were given, whether or not the tool could use them."""
    output: str = ""
    """Its text, cut to 4,000 characters."""
    error: str = ""
    """Why it gave nothing. Empty if it did not fail."""
    found: tuple[Citation, ...] = ()
    """What it found that a hypothesis can cite."""
    round: int = 1
    """Calls that a model made in one reply share a number."""
    shortened_to: int | None = stored_if_set()
    """If the prompt grew too long for the model: how many characters of the output it answered from."""
