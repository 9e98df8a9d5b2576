"""Letting a model's hypotheses cite what its tools found."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, Field, create_model

from expert_router.core.opinion import Citation, Opinion

_PARTS = re.compile(r"[^\W\d_]+|\d+")


def _as_ids(said: object) -> list[str]:
    """A slip in the sources must not cost the opinion."""
    return [str(item)[:200] for item in (said if isinstance(said, list) else [said]) if item]


@cache
def with_sources(shape: type[BaseModel]) -> type[BaseModel]:
    listed = shape.model_fields["hypotheses"]
    (entry,) = get_args(listed.annotation)
    sources: Any = Annotated[list[str], BeforeValidator(_as_ids), Field(json_schema_extra={"maxItems": 4})]
    citing: Any = create_model(entry.__name__, __base__=entry, sources=(sources, []))
    return create_model(shape.__name__, __base__=shape, hypotheses=(list[citing], listed))


def _parts(name: str) -> tuple[str, ...]:
    return tuple(_PARTS.findall(name.casefold()))


def citation_finder(found: Iterable[Citation]) -> Callable[[str], Citation | None]:
    """Which of them a model means: by its id or, if just one fits, by another spelling.

    That is its id or address with other punctuation, or a bare PMID.
    """
    latest = {citation.id: citation for citation in found}
    by_id = {name.casefold(): citation for name, citation in latest.items()}
    by_parts: dict[tuple[str, ...], set[Citation]] = {}
    for citation in latest.values():
        for spelling in (citation.id, citation.id.removeprefix("pmid-"), citation.address):
            if parts := _parts(spelling):
                by_parts.setdefault(parts, set()).add(citation)

    def cited(name: str) -> Citation | None:
        fitting = list(by_parts.get(_parts(name), ()))
        return by_id.get(name.strip(" []").casefold(), fitting[0] if len(fitting) == 1 else None)

    return cited


def with_citations(opinion: Opinion, reply: Any, found: Iterable[Citation]) -> Opinion:
    """`reply` is what the opinion was made from. Models also cite sources among the evidence's ids."""
    cited = citation_finder(found)
    hypotheses, unknown = [], []
    for held, said in zip(opinion.hypotheses, reply.hypotheses, strict=True):
        unknown += [f"unknown citation: {name}" for name in said.sources if not cited(name)]
        citations = dict.fromkeys(filter(None, map(cited, [*said.sources, *held.supporting])))
        supporting = tuple(name for name in held.supporting if not cited(name))
        hypotheses.append(held.model_copy(update={"citations": tuple(citations), "supporting": supporting}))
    return opinion.model_copy(update={"hypotheses": tuple(hypotheses), "dropped": tuple(unknown)})
