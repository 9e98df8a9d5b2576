"""The versions of everything, besides the settings, that a panel's answers depend on."""

import hashlib
from importlib.metadata import version

from expert_router.experts.prompting import prompts_version
from expert_router.experts.roster import Roster
from expert_router.knowledge.ranker import ranking
from expert_router.routing import weights


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def versions(roster: Roster) -> dict[str, str]:
    ontologies = roster.knowledge.ontology.versions
    return {
        "package": version("expert-router"),
        "hpo": ontologies["hpo"],
        "mondo": ontologies["mondo"],
        "knowledge": ontologies["files"],
        "weights": _digest((ranking.shipped_weights(), weights.shipped_weights())),
        "profiles": _digest([profile.model_dump() for profile in roster.profiles]),
        "prompts": prompts_version(),
    }
