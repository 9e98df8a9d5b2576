"""What the panel needs of an expert, a router, a memory and an evidence source."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from expert_router.core.case import Case, DecisionKind, Evidence
from expert_router.core.inquiry import Answer, Asking
from expert_router.core.opinion import Notes, Opinion
from expert_router.core.records import Record
from expert_router.core.routing import Job, Routing, Situation
from expert_router.core.staging import NumberedEvidence
from expert_router.core.tool_call import ToolCall


class Profile(Record):
    """A specialist's field."""

    model_config = ConfigDict(extra="forbid")

    id: str
    """Its name in results and referrals."""
    field: str
    """The specialty in words."""
    attends_to: str = ""
    """The evidence that it looks at first."""
    branches: tuple[str, ...] = ()
    """Mondo ids of the families of disease that it owns."""
    systems: tuple[str, ...] = ()
    """HPO ids of the organ systems whose findings call for it."""
    checks: str = ""
    """What it makes sure of before it answers."""
    must_not_miss: str = ""
    """The dangers in its field that it looks for."""
    instructions: str = ""
    """Your own words, added to its prompt."""
    examples: tuple[str | dict[str, JsonValue], ...] = ()
    """Worked examples for its prompt, each a text, or parts by name such as `case` and `answer`."""
    model: str | None = None
    """Its own model, by its LiteLLM name."""
    api_base: str | None = None
    """The address of that model's server."""
    params: dict[str, JsonValue] = {}
    """LiteLLM parameters for its own calls, laid over the run's."""
    tools: tuple[str, ...] | None = Field(default=None, exclude_if=lambda tools: tools is None)
    """The names of its tools. None gives it all of the run's."""


class Brief(Record):
    """All that an expert is shown."""

    evidence: tuple[NumberedEvidence, ...]
    """Everything so far, so that an expert who joins late catches up."""
    notes: Notes
    """Its own memory of this case."""
    discussion: tuple[Opinion, ...] = ()
    """What has been said at this stage, in strategies where experts answer each other."""
    job: Job | None = None
    """What it is wanted for, if it was called in after others."""
    decide: tuple[DecisionKind, ...] = ()
    """The kinds of decision that the stage asks for."""
    asking: Asking | None = None
    """The requests so far, if the panel must ask for its evidence."""


_Reply = TypeVar("_Reply", bound=BaseModel | str)


class Context(Protocol):
    """What the panel lends an expert for one consultation: its model, tools and lessons."""

    async def ask(
        self,
        prompt: str | Sequence[dict[str, Any]],
        reply: type[_Reply] = str,  # type: ignore[assignment]
        *,
        temperature: float = 0.0,
        sample: int = 0,
        tools: bool = False,
    ) -> _Reply:
        """Ask the panel's model. The call is capped, cached, counted and kept in the ledger.

        Args:
            prompt: A text, or a list of chat messages, each a dict with a "role" and a "content".
            reply: `str` to get text, or a pydantic model to get an instance of it. A text prompt is told
                the model's form, and messages are sent as they are.
            temperature: Raise it, and give each call another `sample`, for several answers to one prompt.
            sample: Tells apart several draws of one prompt, which would otherwise be one cached reply.
            tools: The model may call this expert's tools before it replies. All the questions of a
                consultation share its `tool_rounds`.

        Raises:
            InputError: The panel has no model.
            ModelError: There was no usable reply, or the case has used its `max_calls_per_case`. That cap
                keeps only one call for each later stage, so an expert that asks several times can run out.
        """

    @property
    def tools(self) -> Mapping[str, str]:
        """This expert's tools: the description of each, by its name."""

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """Those made so far in this consultation, by the expert or by its model."""

    async def use(self, tool: str, /, **arguments: JsonValue) -> ToolCall:
        """Call a tool, which needs no model. The call is cached, counted and kept in the ledger.

        Args:
            tool: One of the names in `tools`, such as "knowledge_diseases".
            arguments: The tool's own, by name.

        Returns:
            The call, with its `output` and what it `found`, which a hypothesis can list in its
            `citations`. A failure is in its `error`, and is not raised.

        Raises:
            ModelError: The consultation has used its calls, which are five for each of `tool_rounds`.
        """

    def lessons(self, evidence: Sequence[Evidence]) -> tuple[str, ...]:
        """This expert's lessons that bear on `brief.evidence`. None is from this case or its twin."""


class Expert(Protocol):
    """A specialist. One object serves many cases at once, so it keeps nothing about any of them.

    Give it as `ExpertRouter(experts=[...])`. It is routed to by its `profile`, and joins the panel or
    replaces the expert with that id. An estimate never calls it, and counts a consultation as one call.
    """

    profile: Profile

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        """Its opinion of the evidence. Where the task is an outcome, that is `Opinion(risk=...)`.

        Args:
            brief: The `evidence` so far and the expert's own `notes`. Each piece of evidence has an `id`,
                a `text` and any `data` that came with it.
            context: Leave this argument out if it is not needed. A decorator on `consult` must use
                `functools.wraps`, or the argument is not seen.

        Raises:
            ModelError: Raise it to be recorded as having given no opinion. If no expert answers at a
                stage, the case fails.
        """


class Memory(Protocol):
    """Decides what an expert keeps. It holds no state itself: the notes travel with the case."""

    def remember(self, notes: Notes, opinion: Opinion, evidence: Sequence[NumberedEvidence]) -> Notes:
        """The expert's notes after it has read `evidence` and given `opinion`.

        `notes` are those that it had before. What is returned is in that expert's next `Brief`.
        """


class Router(Protocol):
    """Picks experts. One object serves many cases at once, so it keeps nothing about any of them."""

    async def route(self, situation: Situation) -> Routing:
        """Who to consult now, among `situation.experts`.

        With `again=True` in the routing it is asked once more when those experts have answered, up to 50
        times a stage. With `discuss=True` they see what has been said at the stage. `jobs` tells an expert
        what it is called for: "alternative", "disagreement", "referral" or "fresh view".
        """


class EvidenceSource(Protocol):
    """Holds one case's evidence until it is asked for. It keeps no state: `held` says what has gone out.

    Give its class, or a function, as `ExpertRouter(seek=True, source=...)`. That is called with each case,
    less its references. `guide` is a text that tells a model how to ask. These members are optional:

    - `questions(stage)` gives what knowledge experts ask, in place of their standard requests.
    - `parts(request)` splits a compound request, and each part is then put to `answer`.
    - `is_live = True` lets a request be made again at each stage.
    """

    guide: str
    """Tells model experts how to word a request."""

    def answer(self, request: str, stage: int, held: Collection[str]) -> Answer:
        """The answer at this stage, counted from 1. `held` names the items that were released before."""

    def available(self, stage: int) -> Collection[str]:
        """The names of the items that can be had by this stage. Only the process measures use them."""


SourceOpener = Callable[[Case], EvidenceSource]
"""Makes the source of one case, which it is given without its references."""
