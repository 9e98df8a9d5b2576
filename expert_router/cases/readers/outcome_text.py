"""Lines and sentences of evidence that tell how a stay ended.

Only labelled lines are removed. Prose that tells of a death is kept, and raises a doubt.
"""

import re
from collections.abc import Collection, Iterator

from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.note_headings import bare_heading, unmarked_line
from expert_router.cases.readers.outcome_headings import RELATIVES, is_of_the_past, tells_outcome

_LONGEST_LABEL, _LONGEST_ENDING = 40, 30
_DIED = r"died|deceased|passed away|exitus"
# These also begin findings, such as 'dead bowel' and 'survived a stroke', so what follows them counts.
_ENDING = re.compile(
    rf"(?:(?:the )?(?:patient|pt|he|she) )?(?:has |is |was )?(?:(?:{_DIED})\b"
    r"|(?:dead|death|expired|rip|alive|survived|(?:non )?survivor|hospice|discharged)"
    r"(?:$| (?:on|in|at|to|after|day|home|alive|well|and well|\d+)\b))"
)
_ENDINGS = {"died", "dead", "death", "deceased", "expired", "alive", "survived", "survivor", "discharged"}
_EARLIER = re.compile(r"\b(?:ago|last (?:week|month|year)|yesterday|previous\w*|recent\w*)\b")
_RELATIVE = re.compile(rf"\b(?:{RELATIVES})\b")
_DEATH = re.compile(
    rf"\b(?:{_DIED}|(?:pronounced|declared|certified|found) dead|(?:time|cause|date) of death"
    r"|death (?:was )?(?:confirmed|certified|verified|occurred)|(?:patient|pt|he|she) expired"
    r"|expired (?:on|at)|post ?mortem|autopsy)\b",
    re.IGNORECASE,
)
_THE_PATIENT = re.compile(r"\b(?:patient|pt)\b(?! s\b)")
_NOT_SO = re.compile(r"\b(?:not|nearly|almost|have)$")
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<!:)\n")
_NEXT_PART = re.compile(r"(?<=[.!?;,|] )")


def is_ending(value: str) -> bool:
    words = words_of(_NEXT_PART.split(value[:200], maxsplit=1)[0])
    return bool(_ENDING.match(words)) and not _EARLIER.search(words)


def are_endings(heading: str, cells: Collection[str]) -> bool:
    """Whether most of a column says 'died' or 'discharged home' of the patient, whatever its heading is."""
    short = (cell for cell in cells if len(cell) < _LONGEST_ENDING)
    endings = sum(cell.casefold().partition(" ")[0] in _ENDINGS or is_ending(cell) for cell in short)
    return 2 * endings > len(cells) and not is_of_others(heading)


def is_of_others(heading: str) -> bool:
    """Whether it is about relatives or an earlier stay. 'Hx' alone heads the present illness too."""
    words = words_of(heading)
    return bool(_RELATIVE.search(words)) or (is_of_the_past(words) and words != "hx")


def without_outcome(text: str, heading: str, names: tuple[str, ...]) -> tuple[str, list[str]]:
    """The text without what a telling label heads, and those labels.

    A label takes the rest of its line, or the paragraph under it if it stands alone.
    """
    kept: list[str] = []
    labels, is_under_one, above = [], False, ""
    of_relatives = bool(_RELATIVE.search(words_of(heading)))
    for line in text.split("\n"):
        own, value = _label_and_value(line)
        if is_under_one := is_under_one and bool(line.strip()) and not own:
            continue
        if above and not own and is_ending(line) and not is_of_others(f"{heading} {above}"):
            labels.append(above)
            del kept[-1:]
        elif found := next(_telling_labels(line, names, of_relatives), None):
            start, label, is_under_one = found
            labels.append(label)
            kept += [line[:start].rstrip()] if start else []
        else:
            kept.append(line)
        above = "" if value else own
    return "\n".join(kept), labels


def _telling_labels(line: str, names: tuple[str, ...], of_relatives: bool) -> Iterator[tuple[int, str, bool]]:
    """Where each starts, its words, and whether it stands alone."""
    start, of_others = 0, of_relatives
    for part in _NEXT_PART.split(line):
        label, value = _label_and_value(part)
        of_others = of_others or is_of_others(label) or bool(_RELATIVE.match(part.casefold()))
        if _tells(label, value, names, of_others):
            yield start, label, not value
        elif _tells(*(inner := _label_and_value(value)), names, of_others):
            yield start, inner[0], False
        start += len(part)
        of_others = of_relatives or (of_others and not part.endswith(". "))
    # A label may have stops of its own, as 'Length of stay, days' and a table's row do.
    label, value = _label_and_value(line)
    if _tells(label, value, names, of_relatives or is_of_others(label)):
        yield 0, label, not value


def _tells(label: str, value: str, names: tuple[str, ...], of_others: bool) -> bool:
    if not label or of_others:
        return label.casefold() == "outcome"
    return is_ending(value) or (len(label) <= _LONGEST_LABEL and tells_outcome(label, names))


def _label_and_value(text: str) -> tuple[str, str]:
    if text.startswith("#") and ":" not in text:
        return bare_heading(text), ""
    line = unmarked_line(text if ":" in text else text.replace("=", ":", 1))
    return (line.heading, line.rest) if line.rest or ":" in text else ("", "")


def says_patient_died(text: str) -> bool:
    """Whether a sentence tells of a death, and no relative is named before it in place of the patient."""
    for sentence in _SENTENCE_END.split(text) if _DEATH.search(text) else ():
        if found := _DEATH.search(sentence):
            before, after = words_of(sentence[: found.start()]), words_of(sentence[found.end() :])
            subject = _THE_PATIENT.split(before)[-1]
            if not (_RELATIVE.search(subject) or _RELATIVE.match(after) or _NOT_SO.search(before)):
                return True
    return False
