"""Taking a model's Markdown apart into lines and sentences, and putting what is kept together again."""

import re
from collections.abc import Callable

from expert_router.text.sentences import sentences

_MARKER = re.compile(r"^\s*(?:(?:-|\d\.)\s+)+")
_INLINE_MARKER = re.compile(r" (?=- )|(?<=[:.]) (?=\d\. )")


def sentence_texts(text: str) -> list[str]:
    # The splitter knows only straight quotes. The two are of one length, so its spans fit the original.
    return [text[start:end].strip() for start, end in sentences(text.replace("”", '"'))]


def rewrite(text: str, edit: Callable[[str], str]) -> str:
    """Pass each sentence through `edit`, which returns "" to drop it. List items come out one a line."""
    text = text.replace("**", "")
    # Many replies were flattened onto one line, lists and all.
    marked = text.split("\n") if "\n" in text else _INLINE_MARKER.split(text)
    items = (_MARKER.sub("", item) for item in marked)
    edited = (" ".join(filter(None, map(edit, sentence_texts(item)))) for item in items)
    lines = [line for line in edited if line]
    while lines and lines[-1].endswith(":"):
        lines.pop()
    return "\n".join(lines)


def capitalised(text: str) -> str:
    """The text with a capital first letter, unless it starts with a word like pH or mRNA."""
    text = text.strip()
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
