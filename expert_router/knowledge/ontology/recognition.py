"""The runs of words in a text that are names of concepts."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from expert_router.knowledge.ontology.names import Names
from expert_router.text.words import Word, key_set, loosen

_LONGEST_NAME = 12
_BREAK = re.compile(r"[,;:()\n]|\.\s")
_HARD_BREAK = re.compile(r"[;\n]|\w\w\.\s")
_JOINERS = key_set("and or with without")


def _named(text: str, run: Sequence[Word], names: Names) -> list[int] | None:
    """Words in another order name a concept only if no punctuation parts them."""
    gaps = [(left.end, right.start) for left, right in pairwise(run)]
    if any(_HARD_BREAK.search(text, start - 2, end) for start, end in gaps):
        return None
    keys = [word.key for word in run]
    if _JOINERS.isdisjoint((keys[0], keys[-1])) and not any(_BREAK.search(text, *gap) for gap in gaps):
        return names.of_keys(keys)
    return names.exact.get(" ".join(keys))


def named_spans(text: str, words: Sequence[Word], names: Names) -> Iterator[tuple[list[int], int, int]]:
    """Each run of words that is a name and lies inside no longer one: concepts, first word, end word."""
    codes, covered = [names.word_codes.get(loosen(word.key)) for word in words], 0
    for first in range(len(words)):
        longest, total = None, 0
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            if (code := codes[last]) is None:
                break
            total += code
            if total in names.codes and (concepts := _named(text, words[first : last + 1], names)):
                longest = (concepts, first, last + 1)
        if longest and longest[2] > covered:
            covered = longest[2]
            yield longest
