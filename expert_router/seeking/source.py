"""The source that plays any staged case."""

from collections.abc import Collection, Sequence

from expert_router.core.case import Case, Stage
from expert_router.core.errors import InputError
from expert_router.core.inquiry import Answer
from expert_router.seeking.items import Item, items_of
from expert_router.seeking.matching import asks_for_the_answer
from expert_router.seeking.parts import parts_of
from expert_router.seeking.ranking import Match, ranking_weights

REFUSAL = Answer(outcome="refused", note="Ask for one specific item.")


def answer_with(item: Item | None, stage: int, held: Collection[str]) -> Answer:
    """What to say once it is known which item is meant. One that is not ready is not even named."""
    if item is None:
        return Answer(outcome="none")
    if item.label in held:
        return Answer(outcome="repeat", item=item.label, note=item.label)
    if item.stage > stage:
        return Answer(outcome="not yet")
    return Answer(outcome="released", item=item.label, evidence=item.evidence)


class Chart:
    """A staged case's own evidence, each item available from its stage on. It is the default source.

    Make it from a case's stages, as in `Chart(case.stages)`. It needs no language model, reads only
    English, and releases the case's own words, one item a request. A test is found by what was tested, and
    not by its result. A line such as "Final diagnosis:" is never released, but a report that names the
    diagnosis is.
    """

    guide = "Ask for one question of history, examination or test in each request."

    def __init__(self, stages: Sequence[Stage]) -> None:
        if isinstance(stages, Case):
            raise InputError("A chart is made from a case's stages: Chart(case.stages).")
        self._items = items_of(stages)

    def available(self, stage: int) -> list[str]:
        """The names of the items that can be had by this stage."""
        return [item.label for item in self._items if item.stage <= stage]

    def parts(self, request: str) -> list[str]:
        """The separate things that a request asks for. The panel puts each to `answer`."""
        return parts_of(request)

    def answer(self, request: str, stage: int, held: Collection[str]) -> Answer:
        """The item mainly meant, at this stage, counted from 1. `held` names those released before.

        A compound request gets one item too, and one that is not yet held if there is any. A request for
        the diagnosis, or for everything, is refused.
        """
        if asks_for_the_answer(request):
            return REFUSAL
        return answer_with(Match(request, self._items, stage, held).meant(ranking_weights()), stage, held)
