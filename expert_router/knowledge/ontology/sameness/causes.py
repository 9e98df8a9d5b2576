"""What is left of a right name whose cause is wrong, or left out."""

import re

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.covering import Cover, cover
from expert_router.knowledge.ontology.sameness.evidence import Side
from expert_router.knowledge.ontology.sameness.likeness import OTHER_DETAIL, PARENT
from expert_router.knowledge.ontology.sameness.pairing import IN_FULL, Likeness, Pairs
from expert_router.knowledge.ontology.sameness.parts import Diagnosis, Part
from expert_router.knowledge.ontology.sameness.qualifiers import read_qualifiers

_ENOUGH_STATED = 0.6
_FIRST_NAMES = 4


def share_said(part: Part, other: Diagnosis, ontology: Ontology, level: Cover = Cover.NEARBY) -> float:
    """The share of a part that the other statement says, wherever it says it."""
    said = other.around(None)
    sides = (
        Side(name, cover(name, theirs, said, ontology))
        for name in part.names
        if name.heads or name.has("agent") or name.has("site")
        for theirs in said[:_FIRST_NAMES]
    )
    return max((1 - side.share_below(level) for side in sides), default=0.0)


def _causes(whole: Diagnosis) -> dict[int, Part]:
    return {n: part for n, part in enumerate(whole.parts) if part.role == "cause" and not part.is_denied}


def _organisms(whole: Diagnosis, ontology: Ontology) -> frozenset[str]:
    names = whole.around(None)
    text, keys = ", ".join(name.text for name in names), [key for name in names for key in name.wording.keys]
    return read_qualifiers(text, keys, ontology).get("organism", frozenset())


def _has_another_number(part: Part, other: Diagnosis) -> bool:
    """A number is the shortest word of a cause, and often the one that tells which it is."""
    own, others = (
        {found[0] for name in names for key in name.wording.keys if (found := re.match(r"\d+", key))}
        for names in ([part.name], [cause.name for cause in _causes(other).values()])
    )
    return bool(own and others) and own.isdisjoint(others)


def _shares_an_agent(part: Part, other: Diagnosis) -> bool:
    agents = {own for own, word in part.name.words.items() if word.kind == "agent"}
    return bool(agents) and any(agents <= cause.name.words.keys() for cause in _causes(other).values())


def cause_objection(
    prediction: Diagnosis, reference: Diagnosis, near: Pairs, ontology: Ontology
) -> Likeness | None:
    causes = [_causes(prediction), _causes(reference)]
    alike = [
        (row, column)
        for (row, column), likeness in near.items()
        if likeness.relation in IN_FULL
        or (likeness.relation == "parent" and row in causes[0] and likeness.recall == PARENT)
    ]

    def is_unmet(axis: int, other: Diagnosis) -> bool:
        met = {place[axis] for place in alike}
        return bool(causes[axis]) and not any(
            number in met
            or _shares_an_agent(part, other)
            or (
                share_said(part, other, ontology, Cover.IMPLIED) >= _ENOUGH_STATED
                and not _has_another_number(part, other)
            )
            # A disease's definition may name its one cause, and then the answer need not.
            or (not all(causes) and share_said(part, other, ontology, Cover.DEFINED) == 1)
            for number, part in causes[axis].items()
        )

    given, wanted = is_unmet(0, reference), is_unmet(1, prediction)
    if not given and not wanted:
        return None
    organisms = [_organisms(whole, ontology) for whole in (prediction, reference)]
    if all(organisms) and not organisms[0] & organisms[1]:
        return Likeness.contradiction("another organism", 1.0)
    named = [[p.name for p in side.values() if p.name.is_illness or p.name.has("agent")] for side in causes]
    if given and wanted and any(named):
        return Likeness.mutual("conflict", OTHER_DETAIL, "another cause")
    if wanted and named[1]:
        return Likeness.mutual("parent", PARENT, f"it leaves out the cause, '{named[1][0].text}'")
    return None
