"""Counting what models are asked."""

from pydantic import Field

from expert_router.core.records import Record


class Usage(Record):
    """What was spent on models and tools. Knowledge experts call no language model."""

    calls: int = 0
    """Requests made, whether or not they were answered."""
    cached: int = 0
    """Those of them that the reply cache answered, and that were not paid for again."""
    retries: int = 0
    """Those of them that had to be repeated for a fault of the server or the network."""
    prompt_tokens: int = 0
    """Tokens read, as the server reported them."""
    completion_tokens: int = 0
    """Tokens written, as the server reported them."""
    cost: float | None = 0.0
    """In US dollars, or None if the cost of any answered call is unknown."""
    tool_calls: int = Field(default=0, exclude_if=lambda count: not count)
    """Calls of tools, which are none of the `calls`."""
    tool_calls_cached: int = Field(default=0, exclude_if=lambda count: not count)
    """Those of them that the cache answered."""
    tool_calls_failed: int = Field(default=0, exclude_if=lambda count: not count)
    """Those of them that gave an error."""

    @property
    def needed_calls(self) -> int:
        """The calls that the method needs, whatever the luck with the server."""
        return self.calls - self.retries

    def __add__(self, other: "Usage") -> "Usage":
        counts = {name: count + getattr(other, name) for name, count in self if name != "cost"}
        return Usage(
            **counts,
            cost=None if self.cost is None or other.cost is None else round(self.cost + other.cost, 10),
        )
