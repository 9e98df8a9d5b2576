"""How the panel seeks."""

from pydantic import ConfigDict, Field, NonNegativeFloat

from expert_router.records import Record


class Seeking(Record):
    """The budget and the guards of a panel that must ask for its evidence."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    budget: int = Field(default=12, ge=0, le=200)
    """Requests a case. Each stage may use an even share of what is left."""
    prices: dict[str, NonNegativeFloat] = {}
    """By the name of a test, or of a kind of test. "other" covers the rest."""
    confidence: float = Field(default=0.5, ge=0, le=1)
    """A leading diagnosis below this probability is unsure."""
    closure_guard: bool = True
    """The panel keeps asking while it is unsure and has budget left."""
    second_opinion_guard: bool = True
    """A fresh expert is consulted when new evidence contradicts the leading diagnosis."""
    random_requests: bool = False
    """The baseline: requests are drawn by lot, and the whole budget is spent."""
