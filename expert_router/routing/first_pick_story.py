"""A case's evidence, cut down to what is said to be wrong, with the complaint first."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from expert_router.core.case import PRESENTATION, Evidence
from expert_router.core.staging import about_patient
from expert_router.core.tool_call import IMAGE_MODEL
from expert_router.text.negation import CueScopes, Status

_MOST_WORDS = 400
_MOST_CHARACTERS = 4000
_PLACES = {PRESENTATION: 0, "symptoms": 0, "demographics": 2}
_HEADING = re.compile(r"\s*[^\W\d][^\d:.]{0,40}:\s+(?=\w)")
_WORD = re.compile(r"\S+")


def _affirmed(text: str, leads: bool) -> Iterator[str]:
    scopes = CueScopes(text)
    for number, (start, end) in enumerate(scopes.sentences):
        heading = _HEADING.match(text, start, end)
        # A complaint is often worded as a lack ("no appetite"), or told by a relative.
        is_complaint = leads and number == 0
        for word in _WORD.finditer(text, heading.end() if heading else start, end):
            is_cue = any(first <= word.start() < last for first, last in scopes.cues)
            is_own = scopes.status(*word.span()) >= Status.POSSIBLE and not scopes.in_relative(word.start())
            if is_complaint or (is_own and not is_cue):
                yield word[0]


@lru_cache(1024)
def _words_of(text: str, leads: bool) -> tuple[str, ...]:
    """The earlier evidence is read again at each stage."""
    return tuple(islice(_affirmed(text, leads), _MOST_WORDS))


def story(evidence: Sequence[Evidence]) -> list[str]:
    """Its first words, less headings, denials and the family's illnesses."""
    told = (item for item in about_patient(evidence) if item.modality != IMAGE_MODEL)
    items = sorted(told, key=lambda item: _PLACES.get(item.modality, 1))
    parts = (_words_of(item.text[:_MOST_CHARACTERS], not place) for place, item in enumerate(items))
    return list(islice(chain.from_iterable(parts), _MOST_WORDS))
