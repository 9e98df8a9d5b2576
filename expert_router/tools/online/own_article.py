"""Knowing a case's own article under any of its identifiers, or by its title.

A case that was taken from a published report can be solved by finding that report. A news story, a
translation or a review that retells the case without citing it is not recognised, and a case without an
`article` is not protected. SearXNG may fail to find the article, and so its title, which is why `web` can
look it up in PubMed or Europe PMC. Those find it only by an identifier, and not by a bare address.
"""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from expert_router.core.articles import article_keys
from expert_router.tools.online.source import Content, Hit

_TELLING_LETTERS = 25
"""A shorter title, such as "Fabry disease", is on every page about its subject."""
_MOST_OF_A_TITLE, _MOST_LETTERS = 0.8, 300


@dataclass(frozen=True)
class OwnArticle:
    keys: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    """As their `_letters`."""

    @classmethod
    def learnt(cls, keys: frozenset[str], hits: Iterable[Hit]) -> "OwnArticle":
        titles = set()
        for hit in hits:
            keys |= hit.keys
            titles.add(_letters(_without_site(hit.citation.title))[:_MOST_LETTERS])
        return cls(keys, frozenset(title for title in titles if len(title) >= _TELLING_LETTERS))

    def is_hit(self, hit: Hit) -> bool:
        """Also true of what quotes it, since a result shows too little to leave a line out."""
        return (
            not self.keys.isdisjoint(hit.keys | hit.about)
            or self._is_title(hit.citation.title)
            or self.is_named_in(hit.summary)
        )

    def is_content(self, content: Content) -> bool:
        return not self.keys.isdisjoint(content.keys) or any(map(self._is_title, content.titles))

    def left_out_of(self, text: str) -> str:
        """A line that cites the article gives its title, and so most often the diagnosis."""
        return "\n".join(line for line in text.split("\n") if not self.is_named_in(line))

    def is_named_in(self, text: str) -> bool:
        if not self.keys:
            return False
        lower = text.lower()
        words = lower.replace("pmid: ", "pmid:").replace("pmid ", "pmid:").split()
        names = (word.strip("()[],.;") for word in words if "/" in word or "pm" in word)
        if not self.keys.isdisjoint(article_keys(*(name for name in names if not name.isdigit()))):
            return True
        letters = _letters(text) if self.titles else ""
        return any(title in letters for title in self.titles)

    def _is_title(self, heading: str) -> bool:
        """Sites put their names around a title, and search engines cut it short."""
        shown, dots, _ = heading.replace("…", "...").partition("...")
        whole, start = _letters(heading), _letters(shown)
        for title in self.titles:
            if title[: max(round(len(title) * _MOST_OF_A_TITLE), _TELLING_LETTERS)] in whole:
                return True
            at = start.find(title[:_TELLING_LETTERS])
            if dots and at >= 0 and title.startswith(start[at:]):
                return True
        return False


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _without_site(heading: str) -> str:
    """From "Frontiers | A title" or "A title - PubMed"."""
    heading = max(heading.removeprefix("(PDF)").split(" | "), key=len)
    title, _, site = heading.rpartition(" - ")
    return title if title and len(site.split()) <= 2 else heading
