"""What the three tools ask of PubMed, Europe PMC or SearXNG."""

from dataclasses import dataclass
from typing import Protocol

from expert_router.core.opinion import Citation

RESULTS_A_PAGE = 8
MAX_SEARCH_PAGES = 10


@dataclass(frozen=True)
class Hit:
    citation: Citation
    details: str
    """Its journal and year, or its address."""
    summary: str
    keys: frozenset[str]
    """Its `article_keys`."""
    about: frozenset[str] = frozenset()
    """Those of the articles that it corrects, comments on or is a version of."""


@dataclass(frozen=True)
class Results:
    hits: tuple[Hit, ...]
    has_more: bool
    total: int | None = None
    remark: str = ""


@dataclass(frozen=True)
class Content:
    """An opened article or page."""

    titles: tuple[str, ...]
    text: str
    keys: frozenset[str]
    is_whole: bool = True
    """False where a part could not be fetched, but may be at another try."""


class Source(Protocol):
    @property
    def identity(self) -> str: ...

    async def search(self, query: str, page: int) -> Results: ...

    async def read(self, citation: Citation) -> Content: ...

    async def look_up(self, keys: frozenset[str]) -> list[Hit]:
        """The hits that have one of these keys, which tell an article's title and its other keys."""
        ...
