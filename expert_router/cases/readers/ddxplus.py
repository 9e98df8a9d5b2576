"""DDXPlus's evidence codes, as the questions and answers that they stand for."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from expert_router.cases.readers.alternatives import read_list
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.core.errors import InputError
from expert_router.files.json_records import read_records
from expert_router.files.tables import Row, Table, heading_key

CODEBOOK = "release_evidences.json"
_ANSWERS = {"N": "No", "Y": "Yes"}


def with_codes_in_words(table: Table, folder: Path | None, loaded: LoadedCases) -> Table:
    """By the set's own codebook, which has to lie beside the file."""
    coded = [name for name in table.headings if heading_key(name) in ("evidences", "initialevidence")]
    path = (folder or Path()).absolute() / CODEBOOK
    codebook: Any = next((value for _, value in read_records(path)), {}) if path.is_file() else None
    if codebook is None and any(re.search(r"\bE_\d|_@_", table.rows[0].text(name)) for name in coded):
        sentence = f"the evidence is codes, which no expert can read. Put {CODEBOOK} in {path.parent}."
        loaded.remarks.append(("unlabelled_term", sentence))

    def in_words(row: Row, heading: str) -> str:
        codes = read_list(row.text(heading), row.where)
        lines = codes if codebook is None else (_answer(code, codebook, path, row.where) for code in codes)
        return "\n".join(filter(None, lines))

    rows = (replace(r, cells={**r.cells, **{name: in_words(r, name) for name in coded}}) for r in table.rows)
    return replace(table, rows=tuple(rows))


def _answer(code: str, codebook: Any, path: Path, where: str) -> str:
    name, _, value = code.partition("_@_")
    try:
        entry = codebook[name]
        question, meanings = entry["question_en"], entry.get("value_meaning") or {}
        meaning = meanings[value]["en"] if value and meanings else value
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{where}: {path} does not explain the code {code[:60]!r}.") from None
    if value.isdigit() and len(entry.get("possible-values") or ()) == 11:
        meaning = f"{value} of 10"
    return "" if meaning == "NA" else f"{question} {_ANSWERS.get(meaning, meaning or 'Yes')}."
