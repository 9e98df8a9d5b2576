"""Keeping header values and credentials out of whatever is stored or shown."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

HIDDEN = "[hidden"
"""Begins each value that stands for another."""
_SECRET = re.compile(
    r"(?:^|api_?|access_|private_|secret_)key(?:_id)?$|(?<!max_)(?<![be]os_)token$"
    r"|secret|password|credential|^auth(?:orization)?$",
    re.I,
)
_SECRET_HEADER = re.compile(r"auth|key|token|secret|passw|credential|cookie|signature|session|jwt", re.I)


def is_headers(name: str) -> bool:
    return name.lower().endswith("headers")


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name))


def _header(name: str, value: object) -> str:
    """A credential may be renewed between tries. Any other header may pick a model, so a change counts."""
    if str(value).startswith(HIDDEN):
        return str(value)
    digest = "" if _SECRET_HEADER.search(name) else f" {hashlib.sha256(str(value).encode()).hexdigest()[:8]}"
    return f"{HIDDEN}{digest}]"


def hidden(value: Any, name: str = "") -> Any:
    """Parameters as they are recorded."""
    if is_secret(name) and value is not None:
        return f"{HIDDEN}]"
    if isinstance(value, Mapping) and is_headers(name):
        return {header: _header(header, text) for header, text in value.items()}
    if isinstance(value, Mapping):
        return {key: hidden(part, key) for key, part in value.items()}
    return [hidden(part) for part in value] if isinstance(value, list) else value


def secrets_in(value: Any, is_within: bool = False) -> Iterator[str]:
    """The texts that `hidden` leaves out. A server may echo "Bearer abc" as "abc"."""
    if isinstance(value, Mapping):
        for name, part in value.items():
            yield from secrets_in(part, is_within or is_secret(str(name)) or is_headers(str(name)))
    elif isinstance(value, list):
        for part in value:
            yield from secrets_in(part, is_within)
    elif is_within and isinstance(value, str) and value.strip():
        yield from (value, repr(value)[1:-1], value.split()[-1])
