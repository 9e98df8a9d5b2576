"""An article as either service lists it, and its text."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from expert_router.core.articles import article_keys
from expert_router.core.opinion import Citation
from expert_router.tools.online.markup import parse_xml, text_of
from expert_router.tools.online.pages import clipped
from expert_router.tools.online.service import RefusedError
from expert_router.tools.online.source import Content, Hit
from expert_router.tools.tool import ToolError

_USUAL_KINDS = {"journal article", "research-article", "english abstract"}
_NO_SUCH_TEXT = (400, 403, 404)


@dataclass(frozen=True, kw_only=True)
class ArticleRecord:
    id: str
    address: str
    title: str
    journal: str
    year: str
    kinds: tuple[str, ...]
    abstract: str
    pmcid: str
    """Empty where the service is known to have no full text."""
    names: tuple[str, ...]
    """Its other identifiers and addresses."""
    about: tuple[str, ...]
    """The PMIDs of what it corrects, comments on or is a version of."""

    @property
    def hit(self) -> Hit:
        kinds = (k for k in self.kinds if k.lower() not in _USUAL_KINDS and "Research Support" not in k)
        details = f"{clipped(self.journal, 50)} {self.year}".strip(), *kinds, "in PMC" * bool(self.pmcid)
        return Hit(
            Citation(id=self.id, title=clipped(self.title, 500) or "Untitled", address=self.address),
            "; ".join(filter(None, details)),
            self.abstract.replace("# ", ""),
            article_keys(self.address, *self.names),
            article_keys(*self.about),
        )

    async def content(self, fetch_full_text: Callable[[str], Awaitable[bytes]]) -> Content:
        """The abstract is given even if the full text cannot be had."""
        body, is_whole = "", True
        try:
            if self.pmcid:
                body = await asyncio.to_thread(_body_of, await fetch_full_text(self.pmcid))
        except ToolError as error:
            is_whole = isinstance(error, RefusedError) and error.status in _NO_SUCH_TEXT
        lack = "(Its full text is not open access.)" if is_whole else "(Its full text could not be fetched.)"
        hit = self.hit
        text = "\n".join([hit.details, "# Abstract", self.abstract or "(It has none.)", body or lack])
        return Content((self.title,), text, hit.keys | hit.about, is_whole)


def _body_of(jats: bytes) -> str:
    """PMC answers without a body for an article that its publisher keeps closed."""
    if (root := parse_xml(jats)) is None:
        raise ToolError("The full text cannot be read.")
    parts = root.xpath("(//article)[1]/body | (//article)[1]/floats-group")
    return "\n".join(filter(None, map(text_of, parts)))
