"""Which of the things that tools found a model means, however it spells the id."""

import re
from collections.abc import Iterable

from expert_router.core.tool_call import Citation

_PARTS = re.compile(r"[^\W\d_]+|\d+")


def _parts(name: str) -> tuple[str, ...]:
    return tuple(_PARTS.findall(name.casefold()))


def other_spellings(names: Iterable[str], found: Iterable[Citation]) -> dict[str, Citation]:
    """Those of `names` that fit just one: its id or address with other punctuation, or a bare PMID."""
    fitting: dict[tuple[str, ...], set[Citation]] = {}
    for citation in found:
        for spelling in (citation.id, citation.id.removeprefix("pmid-"), citation.address):
            if parts := _parts(spelling):
                fitting.setdefault(parts, set()).add(citation)
    meant = {name.strip(" []"): fitting.get(_parts(name), set()) for name in names}
    return {name: next(iter(citations)) for name, citations in meant.items() if len(citations) == 1}
