"""Letting a model's hypotheses cite what its tools found."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, Field, create_model

from expert_router.core.opinion import Citation, Opinion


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


def with_citations(opinion: Opinion, reply: Any, found: Mapping[str, Citation]) -> Opinion:
    """`reply` is what the opinion was made from. Models also cite sources among the evidence's ids."""
    by_spelling = {name.casefold(): citation for name, citation in found.items()}

    def cited(name: str) -> Citation | None:
        return by_spelling.get(name.strip(" []").casefold())

    hypotheses, unknown = [], []
    for held, said in zip(opinion.hypotheses, reply.hypotheses, strict=True):
        unknown += [f"unknown citation: {name}" for name in said.sources if not cited(name)]
        citations = dict.fromkeys(filter(None, map(cited, [*said.sources, *held.supporting])))
        supporting = tuple(name for name in held.supporting if not cited(name))
        hypotheses.append(held.model_copy(update={"citations": tuple(citations), "supporting": supporting}))
    return opinion.model_copy(update={"hypotheses": tuple(hypotheses), "dropped": tuple(unknown)})
