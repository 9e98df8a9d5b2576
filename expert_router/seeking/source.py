"""What the panel can ask, and the source that plays any staged case."""

from collections.abc import Collection, Sequence

from expert_router.core.case import Stage
from expert_router.core.inquiry import Answer
from expert_router.seeking.items import items_of
from expert_router.seeking.matching import GOOD_ENOUGH, asks_for_the_answer, fits

_AS_GOOD = 0.12


class Chart:
    """A staged case's own evidence, each item available from its stage on."""

    guide = "Ask for one question of history, examination or test in each request."

    def __init__(self, stages: Sequence[Stage]) -> None:
        self._items = items_of(stages)

    def available(self, stage: int) -> list[str]:
        return [item.label for item in self._items if item.stage <= stage]

    def answer(self, request: str, stage: int, held: Collection[str]) -> Answer:
        if asks_for_the_answer(request):
            return Answer(outcome="refused", note="Ask for one specific item.")
        found = list(zip(fits(request, self._items), self._items, strict=True))
        least = max(GOOD_ENOUGH, max((fit for fit, _ in found), default=0) - _AS_GOOD)
        matching = [item for fit, item in sorted(found, key=lambda pair: -pair[0]) if fit >= least]
        new = [item for item in matching if item.label not in held]
        if ready := [item for item in new if item.stage <= stage]:
            return Answer(outcome="released", item=ready[0].label, evidence=ready[0].evidence)
        return Answer(outcome="not yet" if new else "repeat" if matching else "none")
