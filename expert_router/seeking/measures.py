"""How a panel went about seeking, from its trace alone."""

from collections.abc import Sequence
from typing import NamedTuple

from expert_router.core.inquiry import Turn, releases, sent
from expert_router.core.records import Record
from expert_router.core.results import OK, Result
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import are_one, mutual_relation

_MOST_ITEMS = 0.5


class Process(Record):
    """The process measures of one case."""

    requests: int
    """Those sent to the source."""
    obtained: float | None
    """The share of the available items that was released. None if there were none."""
    precision: float | None
    """The share of requests that brought a key item. None without a request."""
    recall: float | None
    """The share of the key items that was released. Where a case names none, every item is one."""
    repeats: int
    """Proposals that had been asked before, and requests for what was already in hand."""
    cost: float | None
    """The sum of the prices of what was released. None if any has no price."""
    satisficing: bool
    """It was sure of its first leader, and left budget unspent and over half of the items unseen."""
    anchoring: bool
    """It ended on a diagnosis that later evidence had contradicted."""
    premature_closure: bool
    """It ended unsure, with budget and items left."""

    @property
    def failings(self) -> tuple[str, ...]:
        """The names of the flags that are raised."""
        return tuple(name for name, value in self if value is True)


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _first_leader(turns: Sequence[Turn]) -> str:
    return next((turn.leader.name for turn in turns if turn.leader), "")


class KeyItems(NamedTuple):
    """What recall was measured on."""

    obtained: list[str]
    missed: list[str]
    are_named: bool
    """False if the case names none, so that every item counts as one."""


def key_items(result: Result) -> KeyItems | None:
    """None if the panel was given its evidence."""
    inquiries = [stage.inquiry for stage in result.stages if stage.inquiry]
    if not inquiries:
        return None
    available, released = dict.fromkeys(inquiries[-1].available), {r.item for r in releases(inquiries)}
    references = filter(None, result.stage_references)
    named = {name for reference in references for name in reference.key_items} & available.keys()
    key = [item for item in available if item in named or not named]
    return KeyItems([i for i in key if i in released], [i for i in key if i not in released], bool(named))


def measure_process(result: Result, confidence: float, ontology: Ontology) -> Process | None:
    """None if the panel was given its evidence. A case that failed is measured as far as it got."""
    if (wanted := key_items(result)) is None:
        return None
    inquiries = [stage.inquiry for stage in result.stages if stage.inquiry]
    turns = [turn for inquiry in inquiries for turn in inquiry.turns]
    requests, released = sent(inquiries), releases(inquiries)
    items, available = {request.item for request in released}, set(inquiries[-1].available)
    key = {*wanted.obtained, *wanted.missed}
    prices = [request.price for request in released]
    leader = turns[-1].leader
    could_go_on = result.status == OK and inquiries[-1].requests_left > 0 and not available <= items
    is_sure = leader is not None and leader.probability >= confidence
    final = result.differential[0].name if result.differential else result.diagnosis
    return Process(
        requests=len(requests),
        obtained=_share(len(items & available), len(available)),
        precision=_share(len(items & key), len(requests)),
        recall=_share(len(items & key), len(key)),
        repeats=sum(turn.repeats for turn in turns)
        + sum(request.outcome == "repeat" for request in requests),
        cost=None if None in prices else sum(price or 0.0 for price in prices),
        satisficing=could_go_on
        and is_sure
        and len(items & available) < _MOST_ITEMS * len(available)
        and are_one(_first_leader(turns), final, ontology),
        anchoring=any(
            t.contradicted and mutual_relation(t.contradicted, final, ontology) == "same" for t in turns
        ),
        premature_closure=could_go_on and not is_sure,
    )
