"""The evidence and the fields in a case's rows, whichever way its table is laid out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from expert_router.cases.patients import names_a_patient, pseudonym
from expert_router.cases.readers.case_columns import CaseColumns
from expert_router.cases.readers.cell_images import images_in
from expert_router.cases.readers.cells import case_field, evidence_in, filled_cells, text_of
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_reference import diagnosis_in
from expert_router.cases.readers.note_text import split_note
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.outcome_text import without_outcome
from expert_router.cases.readers.sections import Section
from expert_router.cases.readers.stage_order import serial_as_date
from expert_router.core.errors import InputError
from expert_router.files.tables import Row

_CASE_FIELDS = ("reference", "split", "flags", "source")
_NOTE = re.compile(
    r"(?:(?:clinic|clinical|full|admission|progress|case) )?"
    r"(?:text|notes?|narrative|transcription|letter)(?: text)?|(?:\w+ ){0,3}report(?: text)?"
)
_LABEL = re.compile(r":|^#", re.MULTILINE)
_OF_DATES = re.compile(r"date(?:time)?\b|\bdate|\bdob\b|timestamp")


def is_of_dates(heading: str | None) -> bool:
    return bool(_OF_DATES.search(words_of(heading or "")))


@dataclass(frozen=True)
class RowReader:
    columns: CaseColumns
    options: ReadOptions
    loaded: LoadedCases
    folder: Path | None
    _in_notes: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The heading and the diagnosis of a note that concludes one, by its row's number."""

    def evidence(self, row: Row, heading: str, section: Section) -> list[dict[str, Any]]:
        text = text_of(row, heading)
        if images := images_in(
            text, section.modality, self.folder, is_for_images=heading == self.columns.images
        ):
            return [{"modality": section.modality, "image": image} for image in images]
        if text[:1].isdigit() and is_of_dates(heading):
            text = serial_as_date(text, is_a_date=True)
        if _NOTE.fullmatch(words_of(heading)) and _LABEL.search(text) and text[0] not in "[{":
            text = self._without_answers(text, row, heading)
        pieces = partial(evidence_in, where=f"{row.where}, column {heading!r}", loaded=self.loaded)
        if not self.options.outcome:
            return pieces(text, section)
        if not text.startswith(("[", "{")):
            return pieces(self._without_outcome(text, heading), section)
        return [
            item | {"text": self._without_outcome(item["text"], heading)} for item in pieces(text, section)
        ]

    def _without_outcome(self, text: str, heading: str) -> str:
        text, labels = without_outcome(text, heading, self.loaded.outcome_names)
        for label in labels:
            self.loaded.withhold(f"{label}, in {heading}", 1)
        return text

    def _without_answers(self, note: str, row: Row, heading: str) -> str:
        """A cell that holds a whole note loses its assessment and plan, as a note's file does."""
        inner = LoadedCases("")
        parts, reference = split_note(note, self.options, inner)
        if not (reference or inner.withheld):
            return note
        for name, lines in inner.withheld.items():
            self.loaded.withhold(f"{name}, in {heading}", lines)
        self.loaded.skip(inner.ignored, f"these headings inside {heading!r} are not known")
        if reference:
            self.loaded.withhold(f"the diagnosis, in {heading}")
            self._in_notes[row.number] = (heading, reference)
        return "\n".join(text for _, text in parts)

    def fields(self, case_id: str, rows: Sequence[Row]) -> dict[str, object]:
        """The fields of a case, each written once or the same in all of its rows."""
        fields: dict[str, object] = {}
        for key in _CASE_FIELDS:
            heading = self.columns.fields.get(key)
            written = {text: row for row in rows if (text := text_of(row, heading))}
            if len(written) > 1:
                (first, _), (other, row), *_ = written.items()
                if key == "source":
                    fields[key] = "; ".join(written)
                    continue
                raise InputError(
                    f"{row.where}: the {key} is {other[:60]!r}, but {first[:60]!r} in another row of the "
                    "same case. Write one, or give each case an id of its own."
                )
            for text, row in written.items():
                fields[key] = case_field(key, text, f"{row.where}, column {heading!r}")
        patients = filled_cells(rows, self.columns.patient) if self.columns.patient else ()
        if patient := next(filter(names_a_patient, patients), None):
            fields["patient"] = pseudonym(patient)
        if self.columns.article:
            fields["article"] = next(iter(filled_cells(rows, self.columns.article)), None)
        for row in [row for row in rows if text_of(row, self.columns.conclusion)][-1:]:
            heading = self.columns.conclusion or ""
            fields["reference"] = self.concluded(case_id, heading, text_of(row, heading), row.where)
        in_notes = [self._in_notes[row.number] for row in rows if row.number in self._in_notes]
        if in_notes and not fields.get("reference") and "reference" not in self.columns.fields:
            fields["reference"] = self.concluded(case_id, *in_notes[-1], rows[-1].where)
        return fields

    def concluded(self, case_id: str, heading: str, text: str, where: str) -> object:
        """The reference in a decision or an impression, which says other things too."""
        finding = f"the reference was taken from {heading!r}, as nothing surer names it, and may be wrong"
        self.loaded.doubt("unsure_reference", finding, case_id)
        return case_field("reference", diagnosis_in(text), where)
