"""A server's address, as it is recorded and as LiteLLM needs it."""

import os
from ipaddress import ip_address
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

from expert_router.core.errors import InputError

_GARBLE_A_QUERY = ("azure", "openai")
"""For these providers LiteLLM appends its own path after the address's query."""
_VERSION = "api-version"


def check_address(address: str) -> None:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("api_base should be an address that starts with http:// or https://.")
    if "@" in parts.netloc:
        raise InputError("api_base must not hold a password. Put the key in EXPERT_ROUTER_API_KEY.")


def is_on_this_machine(model: str, address: str | None) -> bool:
    """Without an address, LiteLLM looks for Ollama here unless a variable says otherwise."""
    if address is None and model.startswith(("ollama/", "ollama_chat/")):
        address = os.environ.get("OLLAMA_API_BASE", "http://localhost")
    host = urlsplit(address or "").hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def recorded_address(address: str, provider: str) -> str:
    """Of its query only Azure's version is kept, since the rest may be a credential."""
    parts = urlsplit(address)
    kept = [pair for pair in parse_qsl(parts.query) if pair[0] == _VERSION and provider in _GARBLE_A_QUERY]
    return urlunsplit((parts.scheme, parts.netloc, parts.path, urlencode(kept), ""))


def address_arguments(address: str, provider: str) -> dict[str, Any]:
    """Azure's portal gives the whole address of a request, with its version, and that can be pasted in."""
    if provider not in _GARBLE_A_QUERY:
        return {"api_base": address}
    parts = urlsplit(address)
    path, query = parts.path.rstrip("/").removesuffix("/chat/completions"), dict(parse_qsl(parts.query))
    path = path.removesuffix("/openai/responses").removesuffix("/responses")
    arguments: dict[str, Any] = {"api_base": urlunsplit((parts.scheme, parts.netloc, path, "", ""))}
    if provider == "azure" and _VERSION in query:
        arguments["api_version"] = query.pop(_VERSION)
    return arguments | ({"default_query": query} if query and provider == "openai" else {})
