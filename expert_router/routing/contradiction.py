"""Noticing that new evidence goes against the leading hypothesis."""

from expert_router.core.routing import Routing, Situation
from expert_router.core.staging import about_patient
from expert_router.knowledge.ontology.sameness import mutual_relation
from expert_router.knowledge.ranker.base import KnowledgeBase

FRESH_VIEW = "a fresh view, since new evidence contradicts the leading hypothesis"


def fresh_view(experts: tuple[str, ...]) -> Routing:
    jobs = dict.fromkeys(experts, "fresh view")
    return Routing(experts=experts, reasons=dict.fromkeys(experts, FRESH_VIEW), jobs=jobs)


def _covers(doubted: str, leader: str, knowledge: KnowledgeBase) -> bool:
    """To doubt one subtype is not to doubt its parent."""
    return mutual_relation(doubted, leader, knowledge.ontology) == "same"


def leader_is_contradicted(knowledge: KnowledgeBase, situation: Situation) -> bool:
    """By the word of an expert who has just read it, or by new evidence that excludes it outright."""
    if not situation.differential or not situation.new_evidence:
        return False
    leader, new = situation.differential[0].name, {item.id for item in situation.new_evidence}
    doubted = [out.name for opinion in situation.discussion for out in opinion.ruled_out]
    doubted += [
        h.name for opinion in situation.discussion for h in opinion.hypotheses if new & set(h.opposing)
    ]
    ids = [item.id for item in about_patient(situation.evidence)]
    clues = knowledge.assess(situation.evidence).clues(knowledge.ontology.link(leader))
    return any(_covers(name, leader, knowledge) for name in doubted) or any(
        clue.decisive and ids[clue.passage] in new for _, against in clues for clue in against
    )
