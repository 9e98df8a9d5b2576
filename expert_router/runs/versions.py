"""The versions of everything, besides the settings, that a panel's answers depend on."""

import hashlib
import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version

from expert_router.core.case import Case
from expert_router.core.settings import Settings
from expert_router.experts.model_expert import unprepared
from expert_router.experts.preparations import LeadReply, StepReply
from expert_router.experts.prompting import prompts_of, prompts_version
from expert_router.knowledge.ranker import ranking
from expert_router.llm.transport import Transport
from expert_router.routing import weights
from expert_router.routing.conversations import PicksReply
from expert_router.routing.first_pick import first_pick_version
from expert_router.runs.case_runner import CaseRunner
from expert_router.runs.fingerprint import fingerprint_before_use, note_use
from expert_router.runs.info import EXPERT_MODEL, OWN, ROUTING_FILE, SHIPPED
from expert_router.runs.strategies import STRATEGIES
from expert_router.runs.tuning import Tuning
from expert_router.tasks.outcome import risk_reply
from expert_router.tasks.table import TASKS


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _feature_prompts(settings: Settings) -> dict[str, str]:
    found = {}
    if settings.task:
        found["outcome prompts"] = prompts_version([risk_reply(explains_first=False)], "outcome")
    if STRATEGIES[settings.strategy].prepare is not unprepared:
        found["strategy prompts"] = prompts_version([StepReply, LeadReply], "strategy")
    return found


def stay_versions(runner: CaseRunner, cases: Sequence[Case]) -> dict[str, str]:
    models = runner.risk_models_for(cases)
    return {"risk models": models.version} if models else {}


def versions(runner: CaseRunner) -> dict[str, str]:
    roster = runner.roster
    ontologies = roster.knowledge.ontology.versions
    return {
        "package": version("expert-router"),
        "hpo": ontologies["hpo"],
        "mondo": ontologies["mondo"],
        "knowledge": ontologies["files"],
        "weights": _digest((ranking.shipped_weights(), weights.shipped_weights(), first_pick_version())),
        "profiles": _digest([profile.model_dump() for profile in roster.profiles]),
        "prompts": prompts_version([PicksReply, *(shape for task in TASKS for shape in task.shapes)]),
        **_feature_prompts(runner.settings),
        **tuning_versions(runner.built_from.tuning),
        **runner.aids.versions,
        **runner.built_from.tools.versions,
    }


def consultation_versions(runner: CaseRunner, transports: Mapping[str, Transport]) -> dict[str, str]:
    """The user's own choices, which are digested against what is shipped, and the version of that."""
    shipped = _digest((prompts_of(None), weights.shipped_weights()))
    chosen = tuning_versions(runner.built_from.tuning) | runner.aids.versions
    # The tools' prompts and descriptions are the release's, and the settings name the tools themselves.
    return {SHIPPED: shipped} | model_versions(transports) | chosen


def tuning_versions(tuning: Tuning) -> dict[str, str]:
    """By what the files change. Where they lie, and whatever in them is as shipped, does not count."""
    found = {"prompts folder": _digest(tuning.prompts)} if tuning.prompts else {}
    if (routing := tuning.routing.weights()) != weights.shipped_weights():
        found[ROUTING_FILE] = _digest(routing)
    if tuning.calibration:
        found["calibration"] = _digest((tuning.calibration.curves, tuning.calibration.weights))
    return found


def model_versions(transports: Mapping[str, Transport]) -> dict[str, str]:
    """What the settings do not say of the models: an expert's own, and how a LangChain model is set up."""
    found = {}
    for use, transport in transports.items():
        if use.startswith("expert "):
            params = transport.params and json.dumps(transport.params, sort_keys=True)
            place = transport.address and f"at {_digest(transport.address)}"
            words = filter(None, [transport.name, params, place])
            found[f"{EXPERT_MODEL} {use.removeprefix('expert ')}"] = " ".join(map(str, words))
        elif (use == "experts" or transport is not transports.get("experts")) and transport.identity:
            found[f"{OWN} model for the {use}"] = transport.identity
    return found


@contextmanager
def plugged_in(
    by_role: Mapping[str, object], transports: Mapping[str, Transport]
) -> Iterator[dict[str, str]]:
    """The versions of what the user gave as objects: own parts, tools and LangChain models."""
    parts = {f"{OWN} {role}": part for role, part in by_role.items()}
    found = {name: fingerprint_before_use(part) for name, part in parts.items()}
    for name, (_, unseen) in found.items():
        if unseen:
            where = " in its metadata" * name.startswith(f"{OWN} tool ")
            warnings.warn(
                f"A change to {', '.join(unseen[:3])} in your {name} cannot be seen, so a resumed run could "
                f"keep results from before it. Give it an `identity` text{where}, and change that with it.",
                stacklevel=4,
            )
    digests = {name: digest for name, (digest, _) in found.items()}
    try:
        yield digests | model_versions(transports)
    finally:
        for name, part in parts.items():
            note_use(part, digests[name])
