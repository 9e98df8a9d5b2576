"""What users pass to be scored, checked and made plain."""

from expert_router.core.errors import InputError

MAX_CHARACTERS = 50_000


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
