"""Cases from text and Markdown notes, staged by their headings."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.case_columns import usual_heading
from expert_router.cases.readers.cells import case_field
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_folds import without_folds
from expert_router.cases.readers.note_headings import PLAIN
from expert_router.cases.readers.note_parts import NotePart, parts_of, reference_priority
from expert_router.cases.readers.note_reference import PRINCIPAL, reference_in
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import HISTORY, Section
from expert_router.core.case import MAX_CASE_CHARACTERS, QUESTION
from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.tables import heading_key, listed
from expert_router.files.yaml_files import yaml_records

NOTE_SUFFIXES = (".txt", ".md", ".markdown")

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w -]+:.*?\n)---[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PICTURE = re.compile(r"!\[[^\[\]\n]*\]\([^()\n]*\)|!\[\[[^\[\]\n]*\]\]")
_ADVICE = (
    'Add one with --stage "tests+=HEADING". Without the +, --stage drops every heading that it does not name.'
)


def read_notes(paths: Sequence[Path], options: ReadOptions) -> LoadedCases:
    """A case for each note. All have the same stages, empty where a note lacks the heading."""
    options.refuse_unless("--column", "--stage", source="notes")
    if unusable := sorted(options.columns.keys() - {"reference"}):
        raise InputError(
            f"--column can name the heading of a note's reference, but not of its {unusable[0]}."
        )
    loaded = LoadedCases("notes, staged by their headings", remedy=_ADVICE)
    if options.stages:
        loaded.remedy = "With --stage, only the headings that it names are evidence."
    notes = {path: _read_note(path, options, loaded) for path in paths}
    seen = set(map(heading_key, loaded.used))
    if missing := [name for name in options.headings if heading_key(name) not in seen]:
        raise InputError(f"No note in {paths[0].parent} has text under the heading {listed(missing)}.")

    sections = [section for _, evidence in notes.values() for section, _ in evidence]
    in_order = (section.stage for section in sorted(sections, key=lambda section: section.order))
    names = (
        list(options.stages) or [name for name in dict.fromkeys(in_order) if name != QUESTION] or [HISTORY]
    )
    for path, (fields, evidence) in notes.items():
        stages: dict[str, list[dict[str, str]]] = {name: [] for name in names}
        for section, text in evidence:
            stages.get(section.stage, stages[names[-1]]).append({"modality": section.modality, "text": text})
        staged = [{"name": name, "evidence": pieces} for name, pieces in stages.items()]
        loaded.add({"id": path.stem, **fields, "stages": staged}, str(path))
    return loaded


def _read_note(
    path: Path, options: ReadOptions, loaded: LoadedCases
) -> tuple[dict[str, Any], list[tuple[Section, str]]]:
    text = unicodedata.normalize("NFC", read_text(path))
    if len(text) > MAX_CASE_CHARACTERS:
        raise InputError(f"{path}: a note is over the limit of {MAX_CASE_CHARACTERS:,} characters.")
    text, comments = _COMMENT.subn("", text)
    if comments:
        loaded.skip(["<!-- comments -->"], "they are hidden from a reader")
    text, pictures = _PICTURE.subn("", text)
    if pictures:
        loaded.skip(["![pictures]"], "only a table or the case format can hold an image")
    fields: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(text):
        fields, text = _front_matter(front[1], path, options, loaded), text[front.end() :]

    text, folds = without_folds(text)
    folded = [NotePart(title, PLAIN, None, [body], is_answer=True) for title, body in folds]
    evidence = []
    answers: list[tuple[tuple[int, ...], NotePart]] = []
    for part in (*parts_of(text, options, loaded), *folded):
        if not (body := "\n".join(part.lines).strip()):
            continue
        if part.section:
            evidence.append((part.section, part.section.labelled(body)))
            loaded.used[part.heading] = part.section.description
        elif (rank := reference_priority(part.heading, options)) is not None:
            answers.append(((rank, *_precedence(part, len(answers))), part))
        elif part.is_answer:
            loaded.withhold(part.heading, _count_lines(body))
        else:
            loaded.ignored.add(part.heading)
    for _, part in sorted(answers, key=lambda answer: answer[0]):
        body = "\n".join(part.lines)
        if fields.get("reference"):
            loaded.withhold(f"{part.heading}, {part.subheading}".rstrip(", "), _count_lines(body))
            continue
        found = reference_in(body)
        fields["reference"] = case_field("reference", found.text, str(path))
        loaded.used[part.heading] = "reference"
        if found.lines_left:
            loaded.withhold(f"{part.heading}, after its first line", found.lines_left)
        if not found.is_sure or (part.subheading and not PRINCIPAL.fullmatch(part.subheading)):
            finding = "the reference was taken from a sentence, a table or a subsection, and may be wrong"
            loaded.doubt("unsure_reference", finding, str(fields.get("id") or path.stem))
    return fields, evidence


def _precedence(part: NotePart, position: int) -> tuple[int, ...]:
    """Under one heading 'Primary' or 'Final' wins, then the heading's own text, then its first subsection."""
    if not part.subheading:
        return 1, part.level, -position
    return 0 if PRINCIPAL.fullmatch(part.subheading) else 2, part.level, position


def _count_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _front_matter(text: str, path: Path, options: ReadOptions, loaded: LoadedCases) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for _, record in yaml_records(text, path):
        if not isinstance(record, dict):
            raise InputError(f"{path}: the front matter between the --- lines should be 'key: value' lines.")
        written |= {str(key): value for key, value in record.items()}
    fields = {}
    for key in ("id", "reference", "split", "flags", "source"):
        named = [
            name
            for name in written
            if key in options.columns and reference_priority(name, options) is not None
        ]
        if heading := named[0] if named else usual_heading(key, written, str(path)):
            fields[key] = written.pop(heading)
            loaded.used[heading] = key
    loaded.leave_out(filter(looks_like_answer, written))
    loaded.skip(
        (key for key in written if not looks_like_answer(key)),
        "front matter gives only the id, reference, split, flags and source",
    )
    return fields
