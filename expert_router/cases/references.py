"""Telling a reference that names a diagnosis from one that only fills its cell."""

import re

_TERM_ID = r"[A-Za-z]{2,12}[:_]C?\d{3,}(?:-\d)?"
_MEANINGLESS = re.compile(
    rf"\W*+(?:(?:option )?[a-z]|\d[\d.,]*+|[a-z]\d\d[\d.]*+|{_TERM_ID}|yes|no|true|false|none|other"
    r"|positive|negative"
    r"|unknown|unclear|undiagnosed|pending|missing|tb[acd]|n/?a|not (?:known|available|given|recorded))?\W*+",
    re.IGNORECASE,
)


def is_meaningless(reference: str) -> bool:
    return bool(_MEANINGLESS.fullmatch(reference))
