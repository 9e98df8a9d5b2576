"""Reading a user's documents: text, Markdown, Word and PDF files, and records in JSON."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError
from expert_router.files.decoding import MAX_BYTES, read_bytes, read_text, text_of
from expert_router.files.documents.model import Document, paragraphs_in
from expert_router.files.documents.pdf import read_pdf
from expert_router.files.documents.word import read_word
from expert_router.files.json_records import records_of
from expert_router.files.tables import heading_key, listed
from expert_router.memory.library.entry import Contents, Entry

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonl.gz", ".json.gz")

_TITLES = ("title", "name", "heading", "topic", "subject", "disease", "question")
_TEXTS = (
    "abstract",
    "summary",
    "description",
    "text",
    "content",
    "contents",
    "page content",
    "body",
    "answer",
)
_ADDRESSES = ("url", "link", "address", "doi", "pmcid", "pmid")
_OTHER_NAMES = ("synonyms", "aliases", "redirects")
_OPENING = re.compile(
    r"\s*+(?:---[ \t]*+\n(?P<front>(?:[^\n]*+\n){1,50}?)---[ \t]*+\n\s*+)?(?:# ++(?P<title>[^\n]++))?"
)
_FRONT_TITLE = re.compile(r"^title: *+(.++)", re.MULTILINE | re.IGNORECASE)
_LONGEST_TITLE = 120


def is_json(path: Path) -> bool:
    return path.name.lower().endswith(JSON_SUFFIXES)


def json_records(path: Path) -> Iterator[tuple[int, Any]]:
    data = read_bytes(path)
    if path.suffix.lower() == ".gz":
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path} cannot be unpacked: {error}.") from error
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} unpacks to more than {MAX_BYTES // 2**20} MiB. Split it.")
    return records_of(text_of(data, path), path)


def read_documents(files: Mapping[str, Path]) -> Contents:
    """`files` has each under the name that its entries' ids begin with, which may be empty.

    A scan or a stray file among a folder of papers is passed over. A fault amid good records is an error.
    """
    entries, left_out = list[Entry](), list[str]()
    for name, path in files.items():
        before = len(entries)
        try:
            entries.extend(
                _records(path, name) if is_json(path) else [_prose(path, name or path.name, left_out)]
            )
        except InputError as error:
            if len(entries) > before or len(files) == 1:
                raise
            left_out.append(str(error))
    if empty := [entry.id for entry in entries if not entry.text.strip()]:
        left_out.append(f"There is no text in {listed(empty)}.")
    return Contents([entry for entry in entries if entry.text.strip()], tuple(left_out))


def _prose(path: Path, name: str, left_out: list[str]) -> Entry:
    named = re.sub(r"[_\s]+", " ", path.stem).strip()
    if path.suffix.lower() == ".docx":
        text = _as_markdown(read_word(path))
    elif path.suffix.lower() == ".pdf":
        document = read_pdf(path, lambda line: False, needs_every_page=False)
        if unread := [part for part in document.left_out if part.split()[-1].isdigit()]:
            left_out.append(f"{path}: no text could be read from {listed(unread)}.")
        text = _as_markdown(document)
    else:
        text = read_text(path)
    opening = _OPENING.match(text)
    assert opening is not None
    stated = _FRONT_TITLE.search(opening["front"] or "")
    # Among several headings of the first rank, the first is only a section's.
    heading = opening["title"] if "\n# " not in text[opening.end() :] else None
    text = text[opening.end() if heading or not opening["title"] else opening.start("title") - 2 :]
    title = (stated[1] if stated else heading or named).strip(" \"'*#")
    first_line = text.strip().partition("\n")[0].strip(" #")
    others = (named, *([first_line] if title == named and len(first_line) <= _LONGEST_TITLE else []))
    return Entry(name, title, text, other_names=others)


def _as_markdown(document: Document) -> str:
    lines = []
    for paragraph in paragraphs_in(document.blocks):
        is_bold = paragraph.bold == paragraph.text and 0 < len(paragraph.text) <= _LONGEST_TITLE
        rank = 1 if paragraph.is_title else min(paragraph.level + 1, 6) if paragraph.level else 6 * is_bold
        lines.append(f"{'#' * rank} {paragraph.text}".lstrip())
    return "\n".join(lines)


def _records(path: Path, name: str) -> Iterator[Entry]:
    taken: set[str] = set()
    for number, (line, record) in enumerate(json_records(path), 1):
        where = f"{path}, line {line}"
        fields = _fields({"text": record} if isinstance(record, str) else record, where)
        if not (held := [key for key in map(heading_key, (*_TEXTS, "sections")) if key in fields]):
            raise InputError(
                f"{where}: a document needs 'text' or 'sections', and this record has "
                f"{listed(record) or 'nothing'}. A solved case needs a 'reference'."
            )
        own = _first(fields, ("id",)) or str(number)
        # The pieces of one document often share its id.
        own = own if own not in taken else f"{own}#{number}"
        taken.add(own)
        names = [fields.get(key) for key in _OTHER_NAMES]
        yield Entry(
            id="#".join(filter(None, [name, own])),
            title=_first(fields, _TITLES),
            text="\n".join(filter(None, (_text(fields[key], f"{where}, {key}", 1) for key in held))),
            address=_first(fields, _ADDRESSES),
            other_names=tuple(
                n for some in names if isinstance(some, list) for n in some if isinstance(n, str)
            ),
        )


def _fields(record: object, where: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f'{where}: a document should be an object, as in {{"title": "...", "text": "..."}}.')
    fields = {heading_key(key): value for key, value in record.items()}
    return (_fields(fields["metadata"], where) if isinstance(fields.get("metadata"), dict) else {}) | fields


def _first(fields: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    values = (fields.get(key) for key in keys)
    return next((str(value).strip() for value in values if value and isinstance(value, str | int)), "")


def _text(value: object, where: str, rank: int) -> str:
    """Sections come as a list of texts, as a list of headings with texts, or as texts by their headings."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return "\n".join(_text(part, where, rank) for part in value)
    if not isinstance(value, dict):
        raise InputError(f"{where}: should be text, not {value!r:.40}.")
    fields = _fields(value, where)
    parts = [fields[key] for key in ("text", "content", "body", "sections") if key in fields]
    headed = {_first(fields, _TITLES): parts} if parts else value
    return "\n".join(
        f"{'#' * min(rank, 6)} {heading}\n" * bool(heading) + _text(part, where, rank + 1)
        for heading, part in headed.items()
    )
