"""What users pass to be scored: whether it is text, and whether the default score can read it."""

import re

from expert_router.core.errors import InputError
from expert_router.eval.scoring.markup import prose
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.wording import is_known
from expert_router.text.language import FOREIGN_WORDS, seems_foreign
from expert_router.text.words import word_key

MAX_CHARACTERS = 50_000
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zµα-δκλ\u00c0-\u024f]")
_ONE_SIGN_A_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_MOST_IN_OTHER_SCRIPT = 0.3
_FIRST_WORDS = 40


def _is_blank(value: object) -> bool:
    """None, or what pandas puts in an empty cell."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def checked_pairs(prediction: object, reference: object) -> list[tuple[str, str]]:
    """The prediction with each accepted reference."""
    is_several = isinstance(reference, list | tuple) or getattr(reference, "ndim", 0) == 1
    accepted: list[object] = list(reference) if is_several else [reference]  # type: ignore[call-overload]
    texts = []
    for name, text in [("prediction", prediction), *(("reference", text) for text in accepted)]:
        if not isinstance(text, str) and not _is_blank(text):
            raise InputError(f"The {name} should be text, not {type(text).__name__} ({text!r:.40}).")
        texts.append(str(text) if isinstance(text, str) else "")
        if len(texts[-1]) > MAX_CHARACTERS:
            raise InputError(
                f"The {name} has {len(texts[-1]):,} characters. The limit is {MAX_CHARACTERS:,}."
            )
    pairs = [(texts[0], text) for text in texts[1:] if any(map(str.isalnum, text))]
    if not pairs:
        raise InputError("The reference is empty, so there is nothing to score against.")
    return pairs


def is_readable(text: str, ontology: Ontology) -> bool:
    """A name that no vocabulary has passes, since it may be English: only signs of another language count."""
    spoken = prose(text)
    words = _WORD.findall(spoken)
    other = len(_OTHER_SCRIPT.findall(spoken)) + 2 * len(_ONE_SIGN_A_WORD.findall(spoken))
    if other > 1 and other > _MOST_IN_OTHER_SCRIPT * sum(map(len, words)):
        return False
    plain = [word.lower() for word in words[:_FIRST_WORDS] if not word.isupper()]
    rest = [word for word in plain if word not in FOREIGN_WORDS]
    unknown = [word for word in rest if not is_known(word_key(word), ontology)]
    if 2 * len(unknown) < len(rest) or ontology.diseases.of(spoken):
        return True
    has_foreign_word = len(rest) < len(plain) and len(unknown) > len(rest) / 2
    is_accented = len(unknown) == len(rest) and any(word.islower() and not word.isascii() for word in words)
    return not (has_foreign_word or is_accented or seems_foreign(spoken))
