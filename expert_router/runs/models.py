"""The models of a panel."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from expert_router.core.errors import InputError
from expert_router.core.protocols import Profile
from expert_router.core.settings import PARAMS_SETTINGS, Spec
from expert_router.llm.hiding import hidden
from expert_router.llm.models import Model, open_transport
from expert_router.llm.params import Params, checked_params, inherited
from expert_router.llm.transport import Transport

_USES = {"experts": "", "conclusion": "conclusion_", "gatekeeper": "gatekeeper_", "judge": "judge_"}
"""What each model is for, and how the names of its settings begin."""
MODEL_SETTINGS = [f"{prefix}model" for prefix in _USES.values()]
_OUTSIDE_THE_PANEL = ("gatekeeper", "judge")
"""They see no images, and must stay the same while the panel's parameters are varied."""


class _Choice(NamedTuple):
    model: "Model | None"
    api_base: str | None
    params: Params


def model_use(profile: Profile) -> str:
    """Which of a panel's models answers for this expert."""
    return f"expert {profile.id}" if profile.model or profile.api_base or profile.params else "experts"


def panel_models(transports: Mapping[str, Transport]) -> dict[str, Transport]:
    return {use: transport for use, transport in transports.items() if use not in _OUTSIDE_THE_PANEL}


def _provider(model: "Model | None") -> str | None:
    return model.partition("/")[0] if isinstance(model, str) else None


def _choices(given: Mapping[str, Any], profiles: Sequence[Profile]) -> Iterator[tuple[str, _Choice]]:
    for use, prefix in _USES.items():
        yield use, _Choice(*(given[f"{prefix}{part}"] for part in _Choice._fields))
    for profile in profiles:
        if (use := model_use(profile)) != "experts":
            params = checked_params(profile.params, f"The params of the {use}")
            yield use, _Choice(profile.model, profile.api_base, params)


def _open(use: str, own: _Choice, run: _Choice, keys_by_host: bool) -> Transport | None:
    is_on_panel = use not in _OUTSIDE_THE_PANEL
    may_borrow = is_on_panel and not (use == "conclusion" and own.api_base)
    model = run.model if own.model is None and may_borrow else own.model
    if model is None:
        if own.api_base:
            raise InputError(f"An api_base for the {use} needs a model, and none was given.")
        if own.params:
            raise InputError(f"The params for the {use} need a model, and none was given.")
        return None
    # Beside a private server, "openai/other" means that server. It must not send cases to OpenAI.
    same_provider = run.model is not None and _provider(model) == _provider(run.model)
    base = own.api_base or (run.api_base if same_provider else None)
    whose = "" if base == run.api_base and use != "judge" else use
    if keys_by_host and base and use != "judge":
        whose = base.partition("//")[2].partition("/")[0].rpartition("@")[2]
    owner = whose and re.sub(r"\W", "_", whose.upper()) + "_"
    below = inherited(run.params, same_server=same_provider and base == run.api_base) if is_on_panel else {}
    return open_transport(model, base, f"EXPERT_ROUTER_{owner}API_KEY", own.params, below)


def open_models(
    spec: Spec, profiles: Sequence[Profile], chat_models: Mapping[str, Model], keys_by_host: bool
) -> dict[str, Transport]:
    """By their use. `chat_models` has those settings that were given as objects and not as names.

    With `keys_by_host`, each server's key is in a variable that is named after it and not after its use.
    """
    chosen = dict(_choices(dict(spec) | dict(chat_models), profiles))
    if "judge_model" in chat_models:
        raise InputError("judge_model should be a LiteLLM name, which the score's signature can hold.")
    if chosen["gatekeeper"].model is not None and not spec.seek:
        raise InputError("A gatekeeper answers requests, and none are made without seek (--seek).")
    transports: dict[str, Transport] = {}
    for use, own in chosen.items():
        if use == "conclusion" and own == (None, None, {}) and "experts" in transports:
            transports[use] = transports["experts"]
        elif transport := _open(use, own, chosen["experts"], keys_by_host):
            transports[use] = transport
    readers = panel_models(transports).values()
    if spec.images and not readers:
        raise InputError("images needs a model, and none was given.")
    if blind := [transport.name for transport in readers if spec.images and transport.sees_images() is False]:
        raise InputError(f"{blind[0]} cannot see images. Choose a model that can, or leave images off.")
    return transports


def as_opened(spec: Spec, transports: Mapping[str, Transport], chat_models: Mapping[str, Model]) -> Spec:
    """With each model's name and the address that is really used, and with nothing secret."""
    shown = {name: hidden(getattr(spec, name)) for name in PARAMS_SETTINGS}
    for use, prefix in _USES.items():
        if getattr(spec, name := f"{prefix}model") or name in chat_models:
            shown |= {name: transports[use].name, f"{prefix}api_base": transports[use].address}
    return spec.model_copy(update=shown)


def with_secrets_hidden(profile: Profile) -> Profile:
    address = profile.api_base and re.split(r"[?#]", profile.api_base)[0]
    return profile.model_copy(update={"api_base": address, "params": hidden(profile.params)})
