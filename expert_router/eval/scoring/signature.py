"""The signature: everything that can change a score."""

import hashlib
import json
from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit

from expert_router.eval.scoring.arithmetic import shipped_thresholds
from expert_router.knowledge.ontology.sameness import Sameness
from expert_router.llm.params import Params

VERSION = 4
"""Raised with any change to what the scorer returns."""


def _digest(*contents: str) -> str:
    return hashlib.sha256("\0".join(contents).encode()).hexdigest()[:8]


@cache
def _shipped(package: str, name: str) -> str:
    return files(f"expert_router.{package}").joinpath(name).read_text("utf-8")


def _thresholds() -> str:
    return f"thresholds:{shipped_thresholds().correct},{shipped_thresholds().partly}"


def default_signature(sameness: Sameness, encoder: str, entailment: str | None) -> str:
    versions = sameness.meanings.ontology.versions
    weights = _digest(
        _shipped("eval.scoring", "weights.json"), _shipped("knowledge.ontology.sameness", "weights.json")
    )
    return (
        f"clinfescore:{VERSION}|{_thresholds()}|weights:{weights}"
        f"|mondo:{versions['mondo']}|hpo:{versions['hpo']}|thesaurus:{sameness.meanings.thesaurus.version}"
        f"|encoder:{encoder}|entailment:{entailment or 'none'}"
    )


def is_by_a_judge(signature: str) -> bool:
    return "|judge:" in signature


def is_outdated(signature: str) -> bool:
    """Whether an earlier version of the score gave it, with no judge."""
    return not signature.startswith(f"clinfescore:{VERSION}|") and not is_by_a_judge(signature)


def judge_signature(model: str, api_base: str | None, params: Params) -> str:
    """The address and parameters are hashed, without credentials, since signatures are published."""
    prompt = _digest(_shipped("eval.scoring", "judge.jinja"))
    url = urlsplit(api_base or "")
    address = _digest(url.netloc.rpartition("@")[2], url.path.rstrip("/")) if api_base else "default"
    tuned = f"|params:{_digest(json.dumps(params, sort_keys=True))}" if params else ""
    return f"clinfescore:{VERSION}|{_thresholds()}|judge:{model}|address:{address}|prompt:{prompt}{tuned}"
