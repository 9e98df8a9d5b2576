"""Every setting, once. The constructor, the flags, settings files and Dask all derive from `Spec`."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field, JsonValue, NonNegativeFloat, field_validator
from pydantic.fields import FieldInfo

from expert_router.core.errors import InputError
from expert_router.core.records import Record, stored_if_set

Strategy = Literal[
    "sparse",
    "adaptive",
    "dense",
    "single",
    "random",
    "fixed",
    "llm",
    "self-consistency",
    "debate",
    "mac",
    "few-shot",
    "chain-of-thought",
    "self-refine",
    "vote",
    "weighted-vote",
    "meta-prompt",
    "traj-coa",
]
DIAGNOSIS = "diagnosis"
_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def outcome_named(task: str | None) -> str | None:
    """A task's name as cases hold it, or None for the diagnosis."""
    name = "-".join((task or DIAGNOSIS).lower().replace("_", " ").split())
    return None if name in (DIAGNOSIS, "") else name


class Limits(Record):
    """Caps, pace and prices. None changes an answer, so they may change between tries."""

    model_config = ConfigDict(extra="forbid")

    max_calls: int | None = Field(default=None, ge=0)
    """The most requests that a run sends, over all its tries. Those that are refused do not count."""
    max_cost: _Dollars | None = None
    """The most US dollars that it spends, over all its tries."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """Requests are spaced evenly to stay at or below this."""
    timeout: float = Field(default=300, gt=0)
    """Seconds for one whole reply."""
    tool_timeout: float = Field(default=120, gt=0)
    """Seconds for one call of a tool."""
    outage_wait: float = Field(default=900, ge=0, allow_inf_nan=False)
    """Seconds to wait for a server that has answered before and now does not."""
    max_tokens: int = Field(default=4096, ge=1)
    """The longest reply, any hidden reasoning included."""
    prices: dict[str, tuple[_Dollars, _Dollars]] = {}
    """By model name: US dollars for a million tokens read, and for a million written."""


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
    """The choices that change a panel's answers. A run folder records these."""

    model_config = ConfigDict(extra="forbid")

    task: str | None = stored_if_set()
    """An outcome to predict in place of the diagnosis: mortality, long-stay, or one that your cases name."""
    model: str | None = None
    """The experts' model, by its LiteLLM name. Without one, knowledge experts answer."""
    api_base: str | None = None
    """The address of the model's server, if it is not the provider's own."""
    params: dict[str, JsonValue] = {}
    """LiteLLM parameters for the experts and the conclusion, such as temperature or extra_headers."""
    conclusion_model: str | None = None
    """The conclusion's model, if it is not the experts'."""
    conclusion_api_base: str | None = None
    """The address of the conclusion model's server."""
    conclusion_params: dict[str, JsonValue] = {}
    """LiteLLM parameters for the conclusion, laid over the run's."""
    strategy: Strategy = "sparse"
    """Who is consulted: sparse (the best top_k), adaptive (up to top_k), or a baseline."""
    top_k: int = Field(default=3, ge=1)
    """Experts a stage."""
    extra_experts: tuple[str, ...] = ()
    """Optional experts who join the 17: radiology, pathology or surgery."""
    memory: bool = True
    """Experts keep notes from stage to stage."""
    images: bool = False
    """The evidence's images are sent to the model."""
    stop_after: int | None = Field(default=None, ge=1)
    """Conclude after this stage, and leave later ones unread."""
    one_stage: bool = False
    """All the evidence arrives at once."""
    leave_out: tuple[str, ...] = Field(default=(), exclude_if=lambda modalities: not modalities)
    """Modalities of evidence that nobody is shown, such as laboratory."""
    leads: bool = False
    """Models are shown the knowledge base's leads, when it is confident."""
    tools: tuple[str, ...] = ()
    """What experts can use: knowledge, library, literature, web=ADDRESS, images or images.OPTION=MODEL."""
    tool_calls: Literal["auto", "native", "schema"] = "auto"
    """How a model calls tools: natively, through its reply's schema, or natively where it can."""
    tool_rounds: int = Field(default=3, ge=1, le=20)
    """The most replies in which an expert may call tools, each time that it is consulted."""
    max_calls_per_case: int | None = Field(default=None, ge=1)
    """A hard cap for each case, the conclusion included and retries left out."""
    seed: int = Field(default=0, ge=0, lt=2**20)
    """Tells repeats apart. It seeds random routing and sampling."""
    seek: Seeking | None = None
    """The panel must ask for its evidence."""
    gatekeeper_model: str | None = None
    """With seek: a model that picks, among the case's items, the one that a request means."""
    gatekeeper_api_base: str | None = None
    """The address of the gatekeeper's server."""
    gatekeeper_params: dict[str, JsonValue] = {}
    """LiteLLM parameters for the gatekeeper, which takes none of the run's."""
    own_parts: tuple[str, ...] = ()
    """The classes of the user's own router, experts, memory and source."""

    @field_validator("task")
    @classmethod
    def _outcome_or_none(cls, task: str | None) -> str | None:
        return outcome_named(task)

    @field_validator("leave_out")
    @classmethod
    def _as_modalities(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted({name.strip().lower() for name in names}))

    @field_validator("extra_experts", "leave_out", mode="before")
    @classmethod
    def _one_or_none(cls, ids: object) -> object:
        return (ids,) if isinstance(ids, str) else ids or ()

    @field_validator("extra_experts", "tools")
    @classmethod
    def _in_any_order(cls, ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(ids)))


class Spec(Settings):
    """The settings, with those that a run records by their effect or that may change between tries."""

    judge_model: str | None = None
    """A LiteLLM model that scores a run's conclusions, in place of the default ClinFEScore."""
    judge_api_base: str | None = None
    """The address of the judge's server."""
    judge_params: dict[str, JsonValue] = {}
    """LiteLLM parameters for the judge, which takes none of the run's."""
    profiles: Path | None = None
    """A folder of YAML files that add, edit or drop experts."""
    prompts: Path | None = None
    """A folder of your own prompts. `expert-router prompts DIR` writes out the shipped ones."""
    routing: Path | None = None
    """The router's weights and threshold, as written by `fit`."""
    knowledge: Path | None = None
    """A folder of newer HPO or Mondo files, or of your own disease descriptions."""
    library: tuple[str, ...] = ()
    """What to look things up in: usmle, medquad, your documents, or any source of solved cases."""
    lessons: Path | None = None
    """A folder of lessons from earlier cases, as written by `learn`."""
    examples: str | None = None
    """The solved cases that few-shot draws two from: a data set, whose dev half is taken, or your own."""
    calibration: Path | None = None
    """The calibration of an outcome's risks, and the weights of weighted-vote, as written by `calibrate`."""
    concurrency: int = Field(default=8, ge=1)
    """The most model requests in flight at once."""
    limits: Limits = Limits()
    """Caps on calls and cost, pace, time-outs and prices."""
    tracing: bool = False
    """LangSmith may trace the graph, case text included, if the shell asks for that."""

    @field_validator("seek", mode="before")
    @classmethod
    def _on_or_off(cls, value: object) -> object:
        return (Seeking() if value else None) if isinstance(value, bool) else value

    @field_validator("limits", mode="before")
    @classmethod
    def _no_limits(cls, value: object) -> object:
        return Limits() if value is None else value

    @field_validator("profiles", "prompts", "routing", "knowledge", "lessons", "calibration", mode="before")
    @classmethod
    def _blank_path(cls, value: object) -> object:
        return value or None

    @field_validator("profiles", "prompts", "routing", "knowledge", "lessons", "calibration")
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @field_validator("tracing", mode="before")
    @classmethod
    def _never_by_mistake(cls, value: object) -> object:
        if not isinstance(value, bool):
            raise InputError("it should be true or false, without quotes")
        return value

    @property
    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.model_fields})


SETTABLE = {name: field for name, field in Spec.model_fields.items() if name != "own_parts"}
PARAMS_SETTINGS = [name for name in SETTABLE if name.endswith("params")]


def is_path(field: FieldInfo) -> bool:
    return Path in get_args(field.annotation)
