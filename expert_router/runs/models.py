"""The models of a panel."""

from collections.abc import Mapping
from typing import Any

from expert_router.core.errors import InputError
from expert_router.core.protocols import Profile
from expert_router.core.settings import Spec
from expert_router.llm.gate import check_prices
from expert_router.llm.models import Model, open_transport
from expert_router.llm.transport import Transport

_USES = {"experts": "", "conclusion": "conclusion_", "judge": "judge_"}
"""What each model is for, and how the names of its settings begin."""
MODEL_SETTINGS = [f"{prefix}model" for prefix in _USES.values()]


def model_use(profile: Profile) -> str:
    """Which of a panel's models answers for this expert."""
    return f"expert {profile.id}" if profile.model or profile.api_base or profile.params else "experts"


def _provider(model: Model) -> str | None:
    return model.partition("/")[0] if isinstance(model, str) else None


def open_models(spec: Spec, chat_models: Mapping[str, Model]) -> dict[str, Transport]:
    """By their use. `chat_models` has those settings that were given as objects and not as names."""
    given: dict[str, Any] = dict(spec) | dict(chat_models)
    chosen = {use: (given[f"{prefix}model"], given[f"{prefix}api_base"]) for use, prefix in _USES.items()}
    (model, api_base), images = chosen["experts"], spec.images
    transports = {}
    for use, (own, own_base) in chosen.items():
        if own is None:
            if own_base:
                raise InputError(f"An api_base for the {use} needs a model, and none was given.")
            continue
        # Beside a private server, "openai/other" means that server. It must not send cases to OpenAI.
        base = own_base or (api_base if model is not None and _provider(own) == _provider(model) else None)
        variable = (
            "EXPERT_ROUTER_API_KEY"
            if base == api_base and use != "judge"
            else f"EXPERT_ROUTER_{use.upper()}_API_KEY"
        )
        transports[use] = open_transport(own, base, variable)
    readers = [transport for use, transport in transports.items() if use != "judge"]
    if images and not readers:
        raise InputError("images needs a model, and none was given.")
    if blind := [transport.name for transport in readers if images and transport.sees_images() is False]:
        raise InputError(f"{blind[0]} cannot see images. Choose a model that can, or leave images off.")
    check_prices(transports, spec.limits)
    return transports


def as_opened(spec: Spec, transports: Mapping[str, Transport]) -> Spec:
    """With each model's name and the address that is really used, which holds no credentials."""
    names = {f"{_USES[use]}model": transport.name for use, transport in transports.items()}
    addresses = {f"{_USES[use]}api_base": transport.address for use, transport in transports.items()}
    return spec.model_copy(update=names | addresses)
