"""One case's seeking: merging what the experts propose, the guards, and putting requests to the source."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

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
from expert_router.seeking.meaning import request_key
from expert_router.seeking.prices import request_price

_ITEMS_A_TURN = 2

Proposal = tuple[str, tuple[str, ...]]
"""A request's words, and who wants it."""


@dataclass(frozen=True)
class Progress:
    evidence: tuple[NumberedEvidence, ...]
    inquiries: tuple[Inquiry, ...]
    """One for each stage so far, this one last."""
    stages_to_come: int


def merged(opinions: Sequence[Opinion]) -> list[Proposal]:
    """Wordings of one request become one. It ranks by how many experts want it, and how much."""
    wordings: dict[object, str] = {}
    askers, weights = defaultdict[object, dict[str, None]](dict), defaultdict[object, float](float)
    for opinion in opinions:
        for place, text in enumerate(filter(None, map(str.strip, opinion.tests)), 1):
            key = request_key(text)
            wordings.setdefault(key, text)
            weights[key] += (opinion.expert not in askers[key]) / place
            askers[key][opinion.expert] = None
    return [(wordings[key], tuple(askers[key])) for key in sorted(wordings, key=lambda key: -weights[key])]


@dataclass(frozen=True)
class Seeker:
    settings: Seeking
    source: EvidenceSource
    knowledge: KnowledgeBase
    seed: int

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

    def deliver(self, progress: Progress) -> tuple[list[EvidenceRequest], tuple[NumberedEvidence, ...]]:
        """What was asked too early comes when it is ready, with no second request."""
        waiting = [
            (request.text, request.by)
            for request in self.asking(progress).asked
            if request.outcome == "not yet"
        ]
        requests, evidence = self._put(progress, iter(waiting), len(waiting), len(waiting))
        return [request for request in requests if request.item], evidence

    def ask(
        self, progress: Progress, turn: StageResult, opinions: Sequence[Opinion]
    ) -> tuple[list[EvidenceRequest], tuple[NumberedEvidence, ...]]:
        """Send the best proposals, until enough has come back to be worth another look."""
        asking = self.asking(progress)
        asked = {request_key(request.text) for request in asking.asked}
        proposals = [proposal for proposal in merged(opinions) if request_key(proposal[0]) not in asked]
        is_unsure = not turn.differential or turn.differential[0].probability < self.settings.confidence
        if self.settings.random_requests:
            unasked = [text for text in asking.questions or questions() if request_key(text) not in asked]
            random.Random(f"{self.seed} {len(asked)} {progress.evidence[:2]}").shuffle(unasked)
            proposals = [(text, (LOT,)) for text in unasked]
        elif not proposals and turn.routing and self.settings.closure_guard and is_unsure:
            ranked = load_asker(self.knowledge).ranked(progress.evidence, turn.differential, asking)
            proposals = [(text, (GUARD,)) for text, _ in ranked]
        return self._put(progress, iter(proposals), asking.requests_left, _ITEMS_A_TURN)

    def _put(
        self, progress: Progress, proposals: Iterator[Proposal], most_requests: int, most_items: int
    ) -> tuple[list[EvidenceRequest], tuple[NumberedEvidence, ...]]:
        stage, known = len(progress.inquiries), len(progress.evidence)
        held = [request.item for request in releases(progress.inquiries) if request.item]
        requests, found = list[EvidenceRequest](), list[Evidence]()
        while (
            len(requests) < most_requests and len(found) < most_items and (proposal := next(proposals, None))
        ):
            text, by = proposal
            answer = self.source.answer(text, stage, tuple(held))
            if not isinstance(answer, Answer):
                raise InputError(f"The evidence source returned {type(answer).__name__}, not Answer.")
            request = EvidenceRequest(text=text, by=by, outcome=answer.outcome, note=answer.note, price=0.0)
            if answer.outcome == "released" and answer.evidence:
                found.append(answer.evidence)
                held.append(answer.item or text)
                price = request_price(text, self.settings.prices)
                request = request.model_copy(
                    update={"item": held[-1], "evidence": f"E{known + len(found)}", "price": price}
                )
            requests.append(request)
        return requests, numbered(found, known, stage)


def repeats(opinions: Sequence[Opinion], asked: Sequence[EvidenceRequest]) -> int:
    keys = {request_key(request.text) for request in asked}
    return sum(request_key(text) in keys for text, _ in merged(opinions))


def joined(earlier: StageResult, turn: StageResult) -> StageResult:
    """A stage so far, with one more turn."""
    lists = {
        name: getattr(earlier, name) + getattr(turn, name)
        for name in ("evidence", "routing", "opinions", "failures")
    }
    latest = {
        "experts": tuple(dict.fromkeys(earlier.experts + turn.experts)),
        "memories": earlier.memories | turn.memories,
        "differential": turn.differential,
        "decisions": turn.decisions or earlier.decisions,
    }
    return earlier.model_copy(update=lists | latest)
