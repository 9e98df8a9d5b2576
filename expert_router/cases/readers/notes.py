"""Cases from notes in text, Markdown, Word or PDF, staged by their headings.

A file is always one case. Its patient comes only from front matter, never from a number in its text.
Withholding goes by headings and a few openings of sentences, so a section such as 'Progress' is evidence
though it often names the diagnosis. In plain text, most titles cannot be told from history.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from expert_router.cases.patients import pseudonym
from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.case_columns import usual_heading
from expert_router.cases.readers.cells import case_field
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_documents import document_lines
from expert_router.cases.readers.note_parts import reference_priority
from expert_router.cases.readers.note_sections import is_heading
from expert_router.cases.readers.note_text import (
    PICTURE_MARK,
    Note,
    as_seen,
    note_in_lines,
    note_in_text,
)
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import HISTORY
from expert_router.cases.readers.validation import URL
from expert_router.core.articles import names_article
from expert_router.core.case import MAX_CASE_CHARACTERS, QUESTION
from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.documents.model import Document
from expert_router.files.documents.pdf import read_pdf
from expert_router.files.documents.word import read_word
from expert_router.files.tables import heading_key, listed
from expert_router.files.yaml_files import yaml_records

_DOCUMENT_READERS: dict[str, Callable[[Path], Document]] = {
    ".docx": read_word,
    ".pdf": lambda path: read_pdf(path, is_heading),
}
NOTE_SUFFIXES = (".txt", ".md", ".markdown", *_DOCUMENT_READERS)
OLD_SUFFIXES = (".doc", ".rtf", ".odt")
OLD_FORMAT = "a .doc, .rtf or .odt file cannot be read. Save it as .docx, in Word or LibreOffice"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w -]+:.*?\n)---[ \t]*\n", re.DOTALL)
_PICTURE = re.compile(r"!\[([^\[\]\n]*)\]\(((?:[^()\n]|\([^()\n]*+\))*+)\)|!\[\[([^\[\]\n]*)\]\]")
_HEAD_IT = "Put a heading such as 'History' above the evidence."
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
    stems = Counter(path.stem for path in paths)
    ids = {path: path.name if stems[path.stem] > 1 else path.stem for path in paths}
    notes = {path: _read_note(path, options, loaded) for path in paths}
    seen = set(map(heading_key, loaded.used))
    if missing := [name for name in options.headings if heading_key(name) not in seen]:
        raise InputError(f"No note in {paths[0].parent} has text under the heading {listed(missing)}.")

    sections = [section for _, note in notes.values() for section, _ in (*note.evidence, *note.pictures)]
    in_order = (section.stage for section in sorted(sections, key=lambda section: section.order))
    names = (
        list(options.stages) or [name for name in dict.fromkeys(in_order) if name != QUESTION] or [HISTORY]
    )
    for path, (fields, note) in notes.items():
        stages: dict[str, list[dict[str, str]]] = {name: [] for name in names}
        for key, pieces in (("text", note.evidence), ("image", note.pictures)):
            for section, value in pieces:
                piece = {"modality": section.modality, key: value}
                stages.get(section.stage, stages[names[-1]]).append(piece)
        if not any(stages.values()):
            left_out = f" All its text is under {listed(note.left_out)}. {_HEAD_IT}" if note.left_out else ""
            raise InputError(f"{path}: the note has no evidence.{left_out}")
        if note.reference:
            fields["reference"] = case_field("reference", note.reference, str(path))
        staged = [{"name": name, "evidence": pieces} for name, pieces in stages.items()]
        loaded.add({"id": ids[path], **fields, "stages": staged}, str(path), path.parent)
        if stems[path.stem] > 1:
            note.doubts["same_name"] = "files differ only in their endings, and each is a case of its own"
        for kind, finding in note.doubts.items():
            loaded.doubt(kind, finding, loaded.cases[-1].id)
    return loaded


def _read_note(path: Path, options: ReadOptions, loaded: LoadedCases) -> tuple[dict[str, Any], Note]:
    if path.suffix.lower() in OLD_SUFFIXES:
        raise InputError(f"{path}: {OLD_FORMAT}.")
    if path.suffix.lower() in _DOCUMENT_READERS:
        return {}, _read_document(path, options, loaded)
    text = unicodedata.normalize("NFC", read_text(path, options.encoding))
    _check_length(len(text), path)
    fields: dict[str, Any] = {}
    text = as_seen(text, loaded)
    if front := _FRONT_MATTER.match(text):
        fields, text = _front_matter(front[1], path, options, loaded), text[front.end() :]
    text, images = _with_pictures_marked(text, loaded)
    note = note_in_text(text, options, loaded, wants_reference=not fields.get("reference"))
    note.pictures = [(section, images[int(number)]) for section, number in note.pictures]
    return fields, note


def _read_document(path: Path, options: ReadOptions, loaded: LoadedCases) -> Note:
    document = _DOCUMENT_READERS[path.suffix.lower()](path)
    _check_length(document.length, path)
    for name, reason in document.left_out.items():
        loaded.skip([name], reason)
    note = note_in_lines(document_lines(document, loaded), options, loaded)
    if document.is_repaired:
        note.doubts["damaged"] = "the file had to be repaired, so text may be missing"
    if document.is_recognised:
        note.doubts["scanned"] = "the text was recognised from a scan, so check its numbers"
    return note


def _check_length(characters: int, path: Path) -> None:
    if characters > MAX_CASE_CHARACTERS:
        raise InputError(f"{path}: a note is over the limit of {MAX_CASE_CHARACTERS:,} characters.")


def _with_pictures_marked(text: str, loaded: LoadedCases) -> tuple[str, list[str]]:
    """Each picture becomes a mark on a line after its own, so that it shares its section's fate."""
    images: list[str] = []
    lines = []
    for line in text.split("\n"):
        rest = _PICTURE.sub("", line)
        lines += [rest] if rest.strip() or rest == line else []
        for caption, target, name in _PICTURE.findall(line):
            if caption.strip():
                loaded.withhold("the captions of pictures")
            target = (target.partition(' "')[0] or name.partition("|")[0]).strip("<> ")
            if target:
                lines.append(f"{PICTURE_MARK}{len(images)}{PICTURE_MARK}")
                images.append(target if URL.match(target) else unquote(target))
    return "\n".join(lines), images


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
    if isinstance(written.get("patient"), str) and written["patient"].strip():
        fields["patient"], loaded.used["patient"] = pseudonym(written.pop("patient")), "patient"
    if names_article(str(written.get("article", ""))):
        fields["article"], loaded.used["article"] = written.pop("article"), "article"
    loaded.leave_out(filter(looks_like_answer, written))
    loaded.skip(
        (key for key in written if not looks_like_answer(key)),
        "front matter gives only the id, patient, reference, split, flags, source and article",
    )
    return fields
