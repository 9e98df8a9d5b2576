"""The choices that change a panel's answers."""

from typing import Literal

from pydantic import ConfigDict, Field

from expert_router.records import Record
from expert_router.seeking.settings import Seeking

Strategy = Literal[
    "sparse", "adaptive", "dense", "single", "random", "fixed", "llm", "self-consistency", "debate", "mac"
]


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
