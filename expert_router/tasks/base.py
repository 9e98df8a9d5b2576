"""What every task is built from, and what it may leave as it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel

from expert_router.core.background import compute_aside
from expert_router.core.case import Stage, StageReference
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Brief
from expert_router.core.results import Conclusion, StageResult, has_experts
from expert_router.core.settings import Settings
from expert_router.core.staging import Arrival
from expert_router.eval.scoring import Scorer
from expert_router.experts.model_expert import Question
from expert_router.experts.prompting import Prompter
from expert_router.graph.state import CaseState
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.llm.client import ModelClient


def latest_opinions(state: CaseState) -> list[Opinion]:
    """Each expert's last word, the oldest first."""
    place = {item.id: number for number, item in enumerate(state["evidence"])}
    return sorted(state.get("last_opinions", {}).values(), key=lambda o: place.get(o.read_up_to, -1))


@dataclass(frozen=True)
class BaseTask(ABC):
    """The methods that the graph calls are described in its protocol `Task`."""

    ontology: Ontology
    prompter: Prompter
    chair: ModelClient | None
    """Without one, the fused opinions are put into words."""
    experts_conclude: bool
    """No chair follows the experts, so their answers must be as full as a chair's."""
    is_settled: Callable[[Sequence[Opinion]], bool] | None
    """Says of the last opinions whether they need no chair."""

    shapes: ClassVar[tuple[type[BaseModel], ...]] = ()
    """Those that the prompts of any run describe."""
    system: ClassVar[str] = "system"
    """The template of its system prompt."""

    @staticmethod
    @abstractmethod
    def takes(stages: Sequence[Stage], settings: Settings) -> bool: ...

    def asks(self, arrival: Arrival) -> dict[str, object]:
        return {}

    @abstractmethod
    def question(self, brief: Brief) -> Question: ...

    @abstractmethod
    def checked(self, opinion: Opinion, brief: Brief, colleagues: Collection[str]) -> Opinion: ...

    @abstractmethod
    def agree(self, opinions: Sequence[Opinion]) -> bool:
        """Whether a discussion among those who hold them can end."""

    @abstractmethod
    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult: ...

    async def close(self, state: CaseState) -> StageResult:
        return state["current"]

    @abstractmethod
    async def conclude(self, state: CaseState) -> Conclusion: ...

    async def _needs_no_chair(self, state: CaseState) -> bool:
        # The cap on calls may have left the last evidence unread.
        was_read = all(has_experts(stage) for stage in [s for s in state["stages"] if s.evidence][-1:])
        return bool(
            self.is_settled and was_read and await compute_aside(self.is_settled, state.get("counted", ()))
        )

    @staticmethod
    @abstractmethod
    def placeholder(numbers: Iterator[int]) -> dict[str, object]:
        """For an estimate: the fields of its replies, of a usual length. No two in a row agree."""

    @staticmethod
    def measures(stage: StageResult, reference: StageReference, scorer: Scorer) -> dict[str, float]:
        """A score for each part of the stage's own reference that is this task's."""
        return {}
