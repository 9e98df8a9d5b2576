"""The record of what was asked."""

from collections.abc import Iterable
from typing import Literal

from expert_router.core.case import Evidence
from expert_router.core.opinion import Candidate
from expert_router.core.records import Record

GUARD, LOT = "guard", "lot"


RequestOutcome = Literal["released", "not yet", "none", "refused", "repeat"]


class Answer(Record):
    """What a source says to one request."""

    outcome: RequestOutcome
    """A "repeat" matches only what was already released. "refused" is for a request that is not allowed."""
    item: str | None = None
    """The name of what is released or, for a "repeat", of what was."""
    evidence: Evidence | None = None
    """What is released."""
    note: str = ""
    """Why nothing is, where that helps the experts to ask better. They are shown it."""


class EvidenceRequest(Record):
    """One thing that the panel asked for."""

    text: str
    """Its words."""
    by: tuple[str, ...] = ()
    """The experts who proposed it, "guard" or "lot"."""
    outcome: RequestOutcome
    """What the source said."""
    item: str | None = None
    """The name of what was released."""
    evidence: str | None = None
    """The id that it got."""
    note: str = ""
    """The source's reason for releasing nothing."""
    price: float | None = None
    """None if it has no price. A request that brings nothing is free."""


class Turn(Record):
    """The panel's view of the evidence so far, and what it then asked."""

    experts: tuple[str, ...] = ()
    """Who was consulted."""
    leader: Candidate | None = None
    """The head of the differential afterwards."""
    contradicted: str | None = None
    """The earlier leader, if the evidence read in this turn went against it."""
    requests: tuple[EvidenceRequest, ...] = ()
    """In the order asked."""
    repeats: int = 0
    """Proposals that had been asked before, and were not sent again."""


class Inquiry(Record):
    """The seeking at one stage."""

    delivered: tuple[EvidenceRequest, ...] = ()
    """Earlier requests that were answered "not yet", and whose items came with this stage."""
    turns: tuple[Turn, ...] = ()
    """In order."""
    available: tuple[str, ...] = ()
    """The names of the items that could have been had by now. No expert is shown them."""
    requests_left: int = 0
    """Of the case's budget, after this stage. 0 if the cap on calls left nobody to read an answer."""
    guide: str = ""
    """How the source wanted a request worded."""


def sent(inquiries: Iterable[Inquiry]) -> list[EvidenceRequest]:
    """The requests that count against the budget."""
    return [request for inquiry in inquiries for turn in inquiry.turns for request in turn.requests]


def releases(inquiries: Iterable[Inquiry]) -> list[EvidenceRequest]:
    """The requests that brought evidence, at once or later."""
    inquiries = list(inquiries)
    return [r for r in sent(inquiries) if r.item] + [r for inquiry in inquiries for r in inquiry.delivered]


class Asking(Record):
    """What experts are told when they must ask for evidence."""

    asked: tuple[EvidenceRequest, ...]
    """Every request so far, with its latest outcome."""
    requests_left: int
    """How many more can be made at this stage."""
    guide: str
    """How the source wants a request worded."""
    questions: tuple[str, ...] = ()
    """What knowledge experts should ask this source, in order, if it is no chart."""
    prices: dict[str, float] = {}
    """Of the tests that have one."""
