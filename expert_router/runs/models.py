"""The models of a panel."""

from expert_router.core.errors import InputError
from expert_router.llm.models import Model, open_transport
from expert_router.llm.transport import Transport


def _provider(model: Model) -> str | None:
    return model.partition("/")[0] if isinstance(model, str) else None


def open_models(chosen: dict[str, tuple["Model | None", str | None]], images: bool) -> dict[str, Transport]:
    """`chosen` has a model and an address, or None, for "experts", "conclusion" and "judge"."""
    model, api_base = chosen["experts"]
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
    return transports
