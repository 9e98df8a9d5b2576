"""Simple measures of likeness between texts, which a fact-based score has to beat."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import LCSseq

from expert_router.core.case import Reference
from expert_router.core.errors import InputError
from expert_router.text.encoder import DEFAULT_ENCODER, load_encoder

NAMES = ("token_f1", "rouge_l", "cosine")


def text_baselines(
    predictions: Iterable[str], references: Iterable[Reference], *, encoder: str | None = None
) -> dict[str, list[float]]:
    """Token F1, ROUGE-L and embedding cosine of each pair, ready for `correlate(baselines=...)`.

    A reference with alternatives gives the best of them, and a blank prediction gives 0.

    Token F1 and ROUGE-L (its F measure) compare lower-case words without stemming. The lists are returned
    under "token_f1", "rouge_l" and "cosine".

    Args:
        predictions: The texts under test.
        references: For each, a text or a list of accepted ones.
        encoder: Another sentence-transformers model for the cosine, by name or folder.
    """
    texts = list(predictions)
    choices = [(given,) if isinstance(given, str) else given for given in references]
    if len(texts) != len(choices):
        raise InputError(f"There are {len(texts)} predictions but {len(choices)} references.")
    for position, (text, options) in enumerate(zip(texts, choices, strict=True)):
        if not (
            isinstance(options, list | tuple)
            and options
            and all(isinstance(part, str) for part in (text, *options))
        ):
            raise InputError(
                f"Pair {position} is not text: {text!r} against {options!r}. Write a blank prediction as ''."
            )

    distinct = sorted({*texts, *(option for options in choices for option in options)})
    words = {text: _words(text) for text in distinct}
    vectors = dict(zip(distinct, load_encoder(encoder or DEFAULT_ENCODER).encode(distinct), strict=True))
    scores: dict[str, list[float]] = {name: [] for name in NAMES}
    for text, options in zip(texts, choices, strict=True):
        scores["token_f1"].append(max(_token_f1(words[text], words[option]) for option in options))
        scores["rouge_l"].append(max(_rouge_l(words[text], words[option]) for option in options))
        cosine = max(float(vectors[text] @ vectors[option]) for option in options)
        # Unrounded, float32 noise would rank identical pairs against one another.
        scores["cosine"].append(round(cosine, 5) if text.strip() else 0.0)
    return scores


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def _token_f1(first: Sequence[str], second: Sequence[str]) -> float:
    return 2 * (Counter(first) & Counter(second)).total() / max(1, len(first) + len(second))


def _rouge_l(first: Sequence[str], second: Sequence[str]) -> float:
    return 2 * LCSseq.similarity(first, second) / max(1, len(first) + len(second))
