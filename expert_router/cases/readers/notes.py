"""Cases from text and Markdown notes, staged by their headings."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from expert_router.cases.decoding import read_text
from expert_router.cases.model import MAX_CASE_CHARACTERS, QUESTION
from expert_router.cases.readers.answers import looks_like_answer, reference_rank
from expert_router.cases.readers.case_columns import usual_heading
from expert_router.cases.readers.cells import case_field
from expert_router.cases.readers.note_headings import INLINE, PLAIN, Line, lines_of
from expert_router.cases.readers.reading import Naming, Reading
from expert_router.cases.readers.sections import (
    EXAMINATION,
    FOLLOW_UP,
    HISTORY,
    TESTS,
    Section,
    is_numbered,
    section_of,
)
from expert_router.cases.tables import listed, name_key
from expert_router.cases.yaml_files import yaml_records
from expert_router.errors import InputError

NOTE_SUFFIXES = (".txt", ".md", ".markdown")

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w -]+:.*?\n)---[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BULLET = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.)])\s+")
# Before a number these give the normal range of a result, or a grade.
_ALSO_IN_FINDINGS = {"reference", "ref", "target", "expected", "class", "gold"}
_PRINCIPAL = re.compile(r"^\W*(?:primary|principal|main)\W*:[\s*]*", re.IGNORECASE)
_OPENING = Section(HISTORY, HISTORY, order=(0, 0))
_UNHEADED = "text before the first heading"


@dataclass
class _Part:
    """A heading and the lines under it."""

    heading: str
    level: int
    section: Section | None
    """None where it is not evidence."""
    lines: list[str] = field(default_factory=list)
    is_answer: bool = False


def read_notes(paths: Sequence[Path], naming: Naming) -> Reading:
    """A case for each note. All have the same stages, empty where a note lacks the heading."""
    naming.refuse_unless("--column", "--stage", source="notes")
    if unusable := sorted(naming.columns.keys() - {"reference"}):
        raise InputError(
            f"--column can name the heading of a note's reference, but not of its {unusable[0]}."
        )
    reading = Reading("notes, staged by their headings", remedy="Name headings with --stage HEADING.")
    notes = {path: _read_note(path, naming, reading) for path in paths}
    seen = set(map(name_key, reading.used))
    if missing := [name for name in naming.headings if name_key(name) not in seen]:
        raise InputError(f"No note in {paths[0].parent} has text under the heading {listed(missing)}.")

    sections = [section for _, evidence in notes.values() for section, _ in evidence]
    in_order = (section.stage for section in sorted(sections, key=lambda section: section.order))
    names = list(naming.stages) or [name for name in dict.fromkeys(in_order) if name != QUESTION] or [HISTORY]
    for path, (fields, evidence) in notes.items():
        stages: dict[str, list[dict[str, str]]] = {name: [] for name in names}
        for section, text in evidence:
            stages.get(section.stage, stages[names[-1]]).append({"modality": section.modality, "text": text})
        staged = [{"name": name, "evidence": pieces} for name, pieces in stages.items()]
        reading.add({"id": path.stem, **fields, "stages": staged}, str(path))
    return reading


def _read_note(
    path: Path, naming: Naming, reading: Reading
) -> tuple[dict[str, Any], list[tuple[Section, str]]]:
    text = unicodedata.normalize("NFC", read_text(path))
    if len(text) > MAX_CASE_CHARACTERS:
        raise InputError(f"{path}: a note is over the limit of {MAX_CASE_CHARACTERS:,} characters.")
    text, comments = _COMMENT.subn("", text)
    if comments:
        reading.ignored.add("<!-- comments -->")
    fields: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(text):
        fields, text = _front_matter(front[1], path, naming, reading), text[front.end() :]

    evidence = []
    answers: list[tuple[tuple[int, ...], str, str]] = []
    for part in _parts(text, naming, reading):
        if not (body := "\n".join(part.lines).strip()):
            continue
        if part.section:
            evidence.append((part.section, part.section.labelled(body)))
            reading.used[part.heading] = (
                f"evidence ({part.section.modality}) in the stage {part.section.stage!r}"
            )
        elif (rank := _rank(part.heading, naming)) is not None:
            answers.append(((rank, part.level, -len(answers)), part.heading, body))
        else:
            (reading.withheld if part.is_answer else reading.ignored).add(part.heading)
    for _, heading, body in sorted(answers):
        if fields.get("reference"):
            reading.withheld.add(heading)
            continue
        # A list of diagnoses starts with the principal one, and prose after it explains.
        first, _, rest = _PRINCIPAL.sub("", body).partition("\n")
        fields["reference"] = case_field("reference", _BULLET.sub("", first).strip("*_ "), str(path))
        reading.used[heading] = "reference"
        if rest:
            reading.withheld.add(f"{heading}, after its first line")
    return fields, evidence


def _front_matter(text: str, path: Path, naming: Naming, reading: Reading) -> dict[str, Any]:
    written = {str(key): value for _, found in yaml_records(text, path) for key, value in _items(found, path)}
    fields = {}
    for key in ("id", "reference", "split", "flags", "source"):
        named = [name for name in written if key in naming.columns and _rank(name, naming) is not None]
        if heading := named[0] if named else usual_heading(key, written, str(path)):
            fields[key] = written.pop(heading)
            reading.used[heading] = key
    reading.leave_out(written)
    return fields


def _items(front_matter: object, path: Path) -> list[tuple[object, object]]:
    if not isinstance(front_matter, dict):
        raise InputError(f"{path}: the front matter between the --- lines should be 'key: value' lines.")
    return list(front_matter.items())


def _rank(heading: str, naming: Naming) -> int | None:
    if named := naming.columns.get("reference"):
        return 0 if name_key(heading) == name_key(named) else None
    return reference_rank(heading)


def _parts(text: str, naming: Naming, reading: Reading) -> list[_Part]:
    opening = replace(_OPENING, stage=next(iter(naming.stages), HISTORY))
    parts = [_Part(_UNHEADED, 0, opening)]
    enclosing = parts[:]
    for line in lines_of(text):
        above = [part for part in enclosing if part.level < line.level]
        part = _part_from(line, above, naming) if line.heading else None
        is_marked = 0 < line.level < PLAIN
        if is_marked and len(parts) == 1 and not "".join(parts[0].lines).strip() and _is_title(line, part):
            reading.withheld.add("the title")
            part = _Part(_UNHEADED, 0, opening)
            above = []
        if part is None:
            parts[-1].lines.append(line.text)
        else:
            parts.append(part)
            enclosing = [*above, part]
    return parts


def _is_title(line: Line, part: _Part | None) -> bool:
    if part and part.is_answer:
        return line.level == 1 and len(line.heading.split()) > 3
    if part is None or part.section is None:
        return True
    return line.level == 1 and (bool(line.rest) or not part.section.is_usual)


def _part_from(line: Line, above: Sequence[_Part], naming: Naming) -> _Part | None:
    """The part that the line opens, or None if it only continues the current one."""
    parent, is_marked = above[-1], line.level < PLAIN
    if _is_answer(line, naming):
        return _Part(line.heading, line.level, None, [line.rest], is_answer=True)
    # 'Labs:' under 'Plan' is part of the plan. Only a bare 'Diagnosis:' is taken to be over by then.
    if parent.is_answer and (parent.level < PLAIN or _rank(parent.heading, naming) is None):
        return _Part(parent.heading, line.level, None, [line.text], is_answer=True) if is_marked else None

    section = _section(line, above, naming)
    if section is None:
        if not is_marked:
            return None
        if parent.level and parent.section:
            return _Part(parent.heading, line.level, parent.section, [line.text])
        return _Part(line.heading, line.level, None, [line.rest])
    is_evidence = section.stage in naming.stages or not naming.stages
    return _Part(line.heading, line.level, section if is_evidence else None, [line.rest])


def _is_answer(line: Line, naming: Naming) -> bool:
    is_reference = _rank(line.heading, naming) is not None
    if line.level < PLAIN:
        return is_reference or looks_like_answer(line.heading)
    if name_key(line.heading) in _ALSO_IN_FINDINGS and re.match(r"[\d<>≤≥]|[IV]+\b|INR", line.rest):
        return False
    if is_reference:
        return line.heading[0].isupper() or line.text.strip() != line.heading
    return looks_like_answer(line.heading) and _is_set_off(line) and len(line.heading.split()) <= 6


def _is_set_off(line: Line) -> bool:
    """Whether it looks like a heading, rather than the short last line of a wrapped sentence."""
    words = line.heading
    is_bare = line.level == PLAIN and line.text.strip() == words
    is_capitalised = words[0].isupper() and len(words.split()) <= 2
    return not is_bare or words.isupper() or words.replace(" and ", " ").istitle() or is_capitalised


def _section(line: Line, above: Sequence[_Part], naming: Naming) -> Section | None:
    found = section_of(line.heading)
    for stage, headings in naming.stages.items():
        if name_key(line.heading) in map(name_key, headings):
            return replace(found or Section(stage, "text"), stage=stage, is_usual=True)
    if found is None or not (_is_set_off(line) or (found.is_usual and line.heading[0].isupper())):
        return None
    if not found.is_usual and line.level >= PLAIN and not _is_label_of_its_own(line):
        return None
    outer = next((part.section for part in reversed(above) if part.level and part.section), None)
    if outer and (naming.stages or is_numbered(outer)):
        return replace(found, stage=outer.stage, order=outer.order)
    if is_numbered(found):
        # 'Day 3:' inside a history is a part of its story.
        is_story = (outer or line.level == INLINE) and not found.stage.startswith("stage")
        return None if is_story else found
    if found.stage in (HISTORY, EXAMINATION, FOLLOW_UP, QUESTION):
        return found
    return replace(found, stage=TESTS)


def _is_label_of_its_own(line: Line) -> bool:
    """'Neurological exam:' is a heading. 'Normal chest X-ray' and 'The tests showed:' are text."""
    has_colon = line.text.strip() != line.heading
    is_short = len(line.heading.split()) <= 3 and not re.search(r"\b(?:show|reveal|w[ae]|is\b)", line.heading)
    return is_short and (has_colon or line.heading.isupper())
