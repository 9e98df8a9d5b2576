"""From the text of one note to its evidence and its reference."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from expert_router.cases.readers.answers import conclusion_heading_rank
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_folds import without_folds
from expert_router.cases.readers.note_headings import PLAIN, Line, lines_of
from expert_router.cases.readers.note_implied import with_implied_headings
from expert_router.cases.readers.note_parts import NotePart, parts_of, reference_priority
from expert_router.cases.readers.note_reference import PRINCIPAL, diagnosis_in, named_diagnosis, reference_in
from expert_router.cases.readers.note_run_on import cut_at_headings
from expert_router.cases.readers.note_sections import OPERATION
from expert_router.cases.readers.note_soap import with_soap_headings
from expert_router.cases.readers.note_statements import VERDICT, statements_in
from expert_router.cases.readers.note_ticks import without_unticked
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import HISTORY, TESTS, Section
from expert_router.files.tables import heading_key

PICTURE_MARK = "\0"
"""Stands on both sides of a picture's number. No text file holds it."""

_PICTURE = re.compile(r"\n?\0(\d+)\0")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\u200b\ufeff]")
_ODD_SPACE = re.compile(r"[\xa0\u202f]")
_NARRATIVE = re.compile(r"\b(?:was|were)\b", re.IGNORECASE)
_SAME = re.compile(r"\W*+(?:the )?(?:same|as above|see above)\b", re.IGNORECASE)
_SECOND_ITEM = re.compile(r"[ ,]2[.)] ")
_REQUEST = re.compile(r"(?:We |I )?(?:[Ww]ill|Please|Refer|[Rr]ecommend|Arrange|Consider|Send|Book)\b")
_FEW_WORDS = 15
_UNSURE = "unsure_reference"


@dataclass
class Note:
    evidence: list[tuple[Section, str]] = field(default_factory=list)
    pictures: list[tuple[Section, str]] = field(default_factory=list)
    reference: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)
    """The words of each kind of doubt."""
    left_out: list[str] = field(default_factory=list)
    """The headings that are not evidence."""


def split_note(
    text: str, options: ReadOptions, loaded: LoadedCases
) -> tuple[list[tuple[Section, str]], str | None]:
    """The evidence and the reference in a note that is a table's cell.

    What is withheld is recorded on `loaded`. The options name the table's columns, so they do not apply to
    the headings inside the cell.
    """
    inner = replace(loaded, used={})
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace(PICTURE_MARK, "")
    note = note_in_text(as_seen(text, loaded), replace(options, columns={}, stages={}, added={}), inner)
    return note.evidence, note.reference


def as_seen(text: str, loaded: LoadedCases) -> str:
    """The text without what a reader does not see in it, such as comments and the kinds of space."""
    text, comments = _COMMENT.subn("", _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text)))
    if comments:
        loaded.skip(["<!-- comments -->"], "they are hidden from a reader")
    return text


def note_in_text(text: str, options: ReadOptions, loaded: LoadedCases, wants_reference: bool = True) -> Note:
    text, folds = without_folds(text)
    folded = [NotePart(title, PLAIN, None, [body], is_answer=True) for title, body in folds]
    return _note([*_parts(lines_of(text), options, loaded), *folded], options, loaded, wants_reference)


def note_in_lines(lines: Iterable[Line], options: ReadOptions, loaded: LoadedCases) -> Note:
    return _note(_parts(lines, options, loaded), options, loaded, wants_reference=True)


def _parts(lines: Iterable[Line], options: ReadOptions, loaded: LoadedCases) -> list[NotePart]:
    return parts_of(
        cut_at_headings(with_soap_headings(list(with_implied_headings(lines))), options), options, loaded
    )


def _note(
    parts: Sequence[NotePart], options: ReadOptions, loaded: LoadedCases, wants_reference: bool
) -> Note:
    note = Note()
    answers: list[tuple[NotePart, str]] = []
    in_reports: set[int] = set()
    for before, part in zip([parts[0], *parts], parts, strict=False):
        written = "\n".join(part.lines)
        body = _PICTURE.sub("", written).strip()
        if part.section and answers and part.section.stage == TESTS and _REQUEST.match(body):
            loaded.withhold(part.heading, _count_lines(body))
            note.left_out.append(part.heading)
        elif part.section:
            note.pictures += [(part.section, number) for number in _PICTURE.findall(written)]
            if OPERATION.fullmatch(words_of(part.heading)):
                body = _without_name(part.heading, body, note, loaded)
            for verdict in VERDICT.findall(body):
                answers.append((NotePart("Opinion", PLAIN, None, subheading="in a sentence"), verdict))
            if body := VERDICT.sub("", body).strip():
                note.evidence.append((part.section, part.section.labelled(body)))
                loaded.used[part.heading] = part.section.description
        elif not written.strip():
            continue
        elif part.is_answer:
            if before.section and before.section.modality in ("imaging", "pathology"):
                in_reports.add(len(answers))
            answers.append((part, without_unticked(body)))
            note.left_out.append(part.heading)
        else:
            loaded.ignored.add(part.heading)
            note.left_out.append(part.heading)

    taken = _take_diagnosis(answers, note, options, loaded) if wants_reference else None
    if wants_reference and taken is None and "reference" not in options.columns:
        _take_conclusion(answers, in_reports, note, loaded)
    for part, body in answers:
        if part is not taken:
            loaded.withhold(f"{part.heading}, {part.subheading}".rstrip(", "), _count_lines(body))
    told = sum(len(text.split()) for _, text in note.evidence)
    if told < _FEW_WORDS < sum(len(body.split()) for _, body in answers) - told:
        note.doubts["mostly_withheld"] = "nearly all of a note is withheld (put 'History' above its story)"
    if _seems_several(parts):
        note.doubts["several_cases"] = (
            "a note repeats its history and its conclusion, yet is read as one case"
        )
    note.left_out = list(dict.fromkeys(note.left_out))
    return note


def _without_name(heading: str, body: str, note: Note, loaded: LoadedCases) -> str:
    """An operation's name, such as 'Excision of ganglion', gives the answer away. Its account is evidence."""
    lines = body.split("\n")
    told = next((at for at, line in enumerate(lines) if _NARRATIVE.search(line)), len(lines))
    if named := _count_lines("\n".join(lines[:told])):
        loaded.withhold(heading, named)
        note.left_out.append(heading)
    return "\n".join(lines[told:])


def _take_diagnosis(
    answers: Sequence[tuple[NotePart, str]], note: Note, options: ReadOptions, loaded: LoadedCases
) -> NotePart | None:
    """Take the reference from under the surest heading of a diagnosis, and give that part."""
    ranked = [
        ((rank, *_precedence(part, position)), part, body)
        for position, (part, body) in enumerate(answers)
        if (rank := reference_priority(part.heading, options)) is not None
        and any(map(str.isalnum, body))
        and not _SAME.match(body)
    ]
    if not ranked:
        return None
    _, part, body = min(ranked, key=lambda answer: answer[0])
    is_run_on = part.is_run_on or (
        body.startswith(("1.", "1)")) and _SECOND_ITEM.search(body.partition("\n")[0])
    )
    statements = statements_in(body) if is_run_on else []
    found = reference_in("\n".join(f"- {statement}" for statement in statements) or body)
    note.reference = found.text
    loaded.used[part.heading] = "reference"
    if found.lines_left:
        loaded.withhold(f"{part.heading}, after its first line", found.lines_left)
    if not found.is_sure or (part.subheading and not PRINCIPAL.fullmatch(part.subheading)):
        note.doubts[_UNSURE] = (
            "the reference was taken from a sentence, a table or a subsection, and may be wrong"
        )
    return part


def _take_conclusion(
    answers: Sequence[tuple[NotePart, str]], in_reports: set[int], note: Note, loaded: LoadedCases
) -> None:
    impression, decision = conclusion_heading_rank("impression"), conclusion_heading_rank("decision") or 0
    ranked = []
    for position, (part, body) in enumerate(answers):
        if (rank := conclusion_heading_rank(part.heading)) is not None:
            # A radiologist's impression gives way to a decision on the whole case.
            place = decision + 0.5 if rank == impression and position in in_reports else rank
            ranked.append(((place, *_precedence(part, position)), part, body))
    ranked.sort(key=lambda answer: answer[0])
    for read, finding in (
        (named_diagnosis, "the reference was taken from an assessment or a decision, and may be wrong"),
        (diagnosis_in, "the reference was taken from a decision that seems to name no diagnosis"),
    ):
        for _, part, body in ranked:
            if reference := read(body):
                note.reference, note.doubts[_UNSURE] = reference, finding
                loaded.used.setdefault(part.heading, "reference, for want of a diagnosis")
                return


def _precedence(part: NotePart, position: int) -> tuple[int, ...]:
    """Under one heading 'Primary' or 'Final' wins, then the heading's own text, then its first subsection."""
    if not part.subheading:
        return 1, part.level, -position
    return 0 if PRINCIPAL.fullmatch(part.subheading) else 2, part.level, position


def _seems_several(parts: Sequence[NotePart]) -> bool:
    """Whether a history starts again after an answer, as on a meeting's list."""
    answers = 0
    first_at: dict[str, int] = {}
    for part in parts:
        answers += part.is_answer
        is_story = part.level and part.section and part.section.stage == HISTORY and not part.section.label
        if is_story and first_at.setdefault(heading_key(part.heading), answers) < answers:
            return sum(other.is_answer for other in parts) > answers
    return False


def _count_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))
