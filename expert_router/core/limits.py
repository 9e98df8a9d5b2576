"""What may be spent, and how fast. None of it changes an answer, so it may change between tries."""

from typing import Annotated

from pydantic import ConfigDict, Field

from expert_router.core.records import Record

_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Limits(Record):
    """Caps, pace and prices."""

    model_config = ConfigDict(extra="forbid")

    max_calls: int | None = Field(default=None, ge=0)
    """The most requests that a run sends, over all its tries."""
    max_cost: _Dollars | None = None
    """The most US dollars that it spends, over all its tries."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """Requests are spaced evenly to stay at or below this."""
    timeout: float = Field(default=300, gt=0)
    """Seconds for one whole reply. A call, with its retries, gets at most a minute more than thrice this."""
    max_tokens: int = Field(default=4096, ge=1)
    """The longest reply, any hidden reasoning included."""
    prices: dict[str, tuple[_Dollars, _Dollars]] = {}
    """By model name: US dollars for a million tokens read, and for a million written."""
