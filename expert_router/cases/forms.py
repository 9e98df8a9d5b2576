"""Sentences that come from a hospital's form, and say nothing of the patient."""

from collections.abc import Sequence
from dataclasses import dataclass

from expert_router.text.sentences import sentences

_FEWEST_WORDS, _FEWEST_PATIENTS = 6, 3


@dataclass(frozen=True)
class Story:
    text: str
    age: float | None
    diagnosis: str | None


def _sentences(text: str) -> dict[tuple[int, int], str]:
    plain = {span: " ".join(text[slice(*span)].casefold().split()) for span in sentences(text)}
    return {span: words for span, words in plain.items() if words.count(" ") + 1 >= _FEWEST_WORDS}


def form_sentences(stories: Sequence[Story]) -> frozenset[str]:
    """Those that patients of several ages and diagnoses share word for word. Copies of a case have none."""
    holders: dict[str, list[Story]] = {}
    for story in stories:
        for words in set(_sentences(story.text).values()):
            holders.setdefault(words, []).append(story)

    def vary(values: set[object]) -> bool:
        return values == {None} or len(values) >= _FEWEST_PATIENTS

    return frozenset(
        words
        for words, own in holders.items()
        if len(own) >= _FEWEST_PATIENTS
        and vary({story.age for story in own})
        and vary({story.diagnosis for story in own})
        and any(story.age is not None or story.diagnosis for story in own)
    )


def without_form(text: str, form: frozenset[str]) -> str:
    kept, start = [], 0
    for (first, last), words in _sentences(text).items() if form else ():
        if words in form:
            kept.append(text[start:first])
            start = last
    return "".join([*kept, text[start:]])
