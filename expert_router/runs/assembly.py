"""Putting a panel together from its settings. A cluster's workers do it again from the same recipe."""

from dataclasses import dataclass
from pathlib import Path

from expert_router.core.protocols import Profile
from expert_router.core.settings import Settings
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.runs.case_runner import Workroom
from expert_router.runs.strategies import OwnParts, build_panel


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    profiles: list[Profile]
    knowledge: Path | None
    own: OwnParts
    tracing: bool

    def build(self) -> tuple[Workroom, Roster]:
        sources = Sources.in_folder(self.knowledge) if self.knowledge else Sources.packaged()
        roster = Roster(self.profiles, load_knowledge(sources))
        panel = build_panel(self.settings, roster, self.own)
        return Workroom(panel, self.settings, roster.knowledge, self.tracing, self.own.source), roster
