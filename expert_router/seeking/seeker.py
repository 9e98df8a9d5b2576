"""One case's seeking: merging what the experts propose, the guards, and putting requests to the source."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import isawaitable
from math import ceil
from typing import NamedTuple

from expert_router.core.background import compute_aside
from expert_router.core.case import Evidence
from expert_router.core.errors import InputError
from expert_router.core.inquiry import GUARD, LOT, Answer, Asking, EvidenceRequest, Inquiry, releases, sent
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import EvidenceSource
from expert_router.core.results import StageResult
from expert_router.core.settings import Seeking
from expert_router.core.staging import NumberedEvidence, numbered
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.seeking.asking import load_asker, questions
from expert_router.seeking.gatekeeper import ModelGatekeeper
from expert_router.seeking.meaning import request_key
from expert_router.seeking.prices import request_price

_ITEMS_A_TURN = 2

_Fetched = tuple[list[EvidenceRequest], tuple[NumberedEvidence, ...]]


class Proposal(NamedTuple):
    text: str
    by: tuple[str, ...]
    whole: str
    """The request that it is a part of."""


@dataclass(frozen=True)
class Progress:
    evidence: tuple[NumberedEvidence, ...]
    inquiries: tuple[Inquiry, ...]
    """One for each stage so far, this one last."""
    stages_to_come: int


def merged(opinions: Sequence[Opinion], parts_of: Callable[[str], Sequence[str]]) -> list[Proposal]:
    """Wordings of one request become one. It ranks by how many experts want it, and how much."""
    first: dict[object, Proposal] = {}
    askers, weights = defaultdict[object, dict[str, None]](dict), defaultdict[object, float](float)
    for opinion in opinions:
        for place, whole in enumerate(filter(None, map(str.strip, opinion.tests)), 1):
            for text in parts_of(whole):
                key = request_key(text)
                first.setdefault(key, Proposal(text, (), whole))
                weights[key] += (opinion.expert not in askers[key]) / place
                askers[key][opinion.expert] = None
    return [first[key]._replace(by=tuple(askers[key])) for key in sorted(first, key=lambda k: -weights[k])]


@dataclass(frozen=True)
class Seeker:
    settings: Seeking
    source: EvidenceSource | ModelGatekeeper
    knowledge: KnowledgeBase
    seed: int

    @property
    def calls_a_request(self) -> int:
        return int(isinstance(self.source, ModelGatekeeper))

    def asking(self, progress: Progress) -> Asking:
        *earlier, current = progress.inquiries
        share = ceil((self.settings.budget - len(sent(earlier))) / (progress.stages_to_come + 1))
        # A live source has new answers at each stage, so the same can be asked of it again.
        remembered = [current] if getattr(self.source, "is_live", False) else progress.inquiries
        suggested = getattr(self.source, "questions", None)
        return Asking(
            asked=tuple(
                {request.text: request for request in sent(remembered) + releases(remembered)}.values()
            ),
            requests_left=share - len(sent([current])),
            guide=self.source.guide,
            questions=tuple(suggested(len(progress.inquiries))) if suggested else (),
            prices=self.settings.prices,
        )

    async def deliver(self, progress: Progress) -> _Fetched:
        """What was asked too early comes when it is ready, with no second request."""
        asked = (await compute_aside(self.asking, progress)).asked
        waiting = [Proposal(r.text, r.by, r.text) for r in asked if r.outcome == "not yet"]
        requests, evidence = await self._put(progress, waiting, len(waiting), len(waiting), lambda: True)
        return [request for request in requests if request.item], evidence

    async def ask(
        self, progress: Progress, turn: StageResult, opinions: Sequence[Opinion], can_ask: Callable[[], bool]
    ) -> _Fetched:
        """Send the best proposals, until enough has come back to be worth another look."""
        asking = await compute_aside(self.asking, progress)
        proposals = await compute_aside(self._proposals, progress, asking, turn, opinions)
        return await self._put(progress, proposals, asking.requests_left, _ITEMS_A_TURN, can_ask)

    def repeats(self, opinions: Sequence[Opinion], asked: Sequence[EvidenceRequest]) -> int:
        keys = {request_key(request.text) for request in asked}
        return sum(request_key(proposal.text) in keys for proposal in merged(opinions, self._parts))

    def _parts(self, request: str) -> Sequence[str]:
        split = getattr(self.source, "parts", None)
        return list(split(request)) if callable(split) else [request]

    def _proposals(
        self, progress: Progress, asking: Asking, turn: StageResult, opinions: Sequence[Opinion]
    ) -> list[Proposal]:
        asked = {request_key(request.text) for request in asking.asked}
        if self.settings.random_requests:
            unasked = [text for text in asking.questions or questions() if request_key(text) not in asked]
            random.Random(f"{self.seed} {len(asked)} {progress.evidence[:2]}").shuffle(unasked)
            return [Proposal(text, (LOT,), text) for text in unasked]
        proposals = [p for p in merged(opinions, self._parts) if request_key(p.text) not in asked]
        is_unsure = not turn.differential or turn.differential[0].probability < self.settings.confidence
        if not proposals and turn.routing and self.settings.closure_guard and is_unsure:
            ranked = load_asker(self.knowledge).ranked(progress.evidence, turn.differential, asking)
            return [Proposal(text, (GUARD,), text) for text, _ in ranked]
        return proposals

    async def _answer(self, request: str, stage: int, held: tuple[str, ...]) -> Answer:
        answer = await compute_aside(self.source.answer, request, stage, held)
        awaited: object = await answer if isawaitable(answer) else answer
        if not isinstance(awaited, Answer):
            raise InputError(f"The evidence source returned {type(awaited).__name__}, not Answer.")
        return awaited

    async def _put(
        self,
        progress: Progress,
        proposals: Sequence[Proposal],
        most_requests: int,
        most_items: int,
        can_ask: Callable[[], bool],
    ) -> _Fetched:
        stage, known = len(progress.inquiries), len(progress.evidence)
        held = {request.item: request.evidence for request in releases(progress.inquiries) if request.item}
        requests, found = list[EvidenceRequest](), list[Evidence]()
        brought: dict[str, list[str]] = {}
        for text, by, whole in proposals:
            if len(requests) >= most_requests or not can_ask():
                break
            # The rest of a request that was begun still goes out, or its answer would be half of one.
            if len(found) >= most_items and whole not in brought:
                continue
            answer, of_the_whole = await self._answer(text, stage, tuple(held)), brought.setdefault(whole, [])
            request = EvidenceRequest(text=text, by=by, outcome=answer.outcome, note=answer.note, price=0.0)
            if answer.outcome == "released" and answer.evidence:
                found.append(answer.evidence)
                item, number = answer.item or text, f"E{known + len(found)}"
                held[item] = number
                of_the_whole.append(item)
                price = request_price(text, self.settings.prices)
                request = request.model_copy(update={"item": item, "evidence": number, "price": price})
            elif answer.outcome == "repeat" and answer.item in held:
                if answer.item in of_the_whole:
                    continue  # Two parts that one item answers were one request.
                # Experts know evidence by its id, not by the item's name.
                note = f"{answer.note or answer.item}, in {held[answer.item]}"
                request = request.model_copy(update={"note": note})
            requests.append(request)
        return requests, numbered(found, known, stage)


def joined(earlier: StageResult, turn: StageResult) -> StageResult:
    """A stage so far, with one more turn."""
    lists = {
        name: getattr(earlier, name) + getattr(turn, name)
        for name in ("evidence", "routing", "opinions", "failures", "tool_calls")
    }
    latest = {
        "experts": tuple(dict.fromkeys(earlier.experts + turn.experts)),
        "memories": earlier.memories | turn.memories,
        "differential": turn.differential,
        "decisions": turn.decisions or earlier.decisions,
    }
    return earlier.model_copy(update=lists | latest)
