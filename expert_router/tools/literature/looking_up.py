"""Finding an article by its identifiers."""

from collections.abc import Mapping

from expert_router.tools.online.source import Hit, Source
from expert_router.tools.tool import ToolError


async def hits_with(keys: frozenset[str], source: Source, terms: Mapping[str, str]) -> list[Hit]:
    """`terms` has the source's query for each kind of key that it can be asked for."""
    named = (key.partition(":") for key in sorted(keys))
    if not (query := " OR ".join(terms[kind].format(value) for kind, _, value in named if kind in terms)):
        return []
    try:
        results = await source.search(query, 1)
    except ToolError as error:
        # The service's own words may repeat the identifier.
        if any(key.partition(":")[2].lower() in str(error).lower() for key in keys):
            raise ToolError("The service reports an error. Go on without it.") from None
        raise
    return [hit for hit in results.hits if hit.keys & keys]
