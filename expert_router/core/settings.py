"""The choices that change a panel's answers."""

from typing import Literal

from pydantic import ConfigDict, Field, NonNegativeFloat

from expert_router.core.records import Record

Strategy = Literal[
    "sparse", "adaptive", "dense", "single", "random", "fixed", "llm", "self-consistency", "debate", "mac"
]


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


class Settings(Record):
    """How the panel works. A run folder records these."""

    model_config = ConfigDict(extra="forbid")

    model: str | None = None
    """The experts' model. None means knowledge experts."""
    api_base: str | None = None
    """The address of the model's server, if it is not the provider's own."""
    conclusion_model: str | None = None
    """The conclusion's model, if it is not the experts'."""
    conclusion_api_base: str | None = None
    """The address of its server."""
    strategy: Strategy = "sparse"
    """Who is consulted, and how."""
    top_k: int = Field(default=3, ge=1)
    """Experts a stage."""
    memory: bool = True
    """Experts keep notes from stage to stage."""
    images: bool = False
    """The evidence's images are sent to the model."""
    stop_after: int | None = Field(default=None, ge=1)
    """Conclude after this stage."""
    one_stage: bool = False
    """All the evidence arrives at once."""
    leads: bool = False
    """Models are shown the knowledge base's leads, when it is confident."""
    max_calls_per_case: int | None = Field(default=None, ge=1)
    """A hard cap, the conclusion and retries included."""
    seed: int = Field(default=0, ge=0, lt=2**20)
    """Tells repeats apart. It seeds random routing and sampling."""
    seek: Seeking | None = None
    """Set if the panel must ask for its evidence."""
    own_parts: tuple[str, ...] = ()
    """The classes of the user's own router, experts, memory and source."""
