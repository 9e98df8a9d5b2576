"""The evidence and the fields in a case's rows, whichever way its table is laid out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from expert_router.cases.readers.answers import words_of
from expert_router.cases.readers.case_columns import CaseColumns
from expert_router.cases.readers.cell_images import images_in
from expert_router.cases.readers.cells import case_field, evidence_in, text_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import Section
from expert_router.cases.readers.stage_order import serial_as_date
from expert_router.core.errors import InputError
from expert_router.files.tables import Row

_CASE_FIELDS = ("reference", "split", "flags", "source")
_OF_DATES = re.compile(r"date(?:time)?\b|\bdate|\bdob\b|timestamp")


def is_of_dates(heading: str | None) -> bool:
    return bool(_OF_DATES.search(words_of(heading or "")))


@dataclass(frozen=True)
class RowReader:
    columns: CaseColumns
    options: ReadOptions
    loaded: LoadedCases
    folder: Path | None

    def evidence(self, row: Row, heading: str, section: Section) -> list[dict[str, Any]]:
        text = text_of(row, heading)
        if images := images_in(
            text, section.modality, self.folder, is_for_images=heading == self.columns.images
        ):
            return [{"modality": section.modality, "image": image} for image in images]
        if text[:1].isdigit() and is_of_dates(heading):
            text = serial_as_date(text, is_a_date=True)
        return evidence_in(text, section, f"{row.where}, column {heading!r}", self.loaded)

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
        for row in [row for row in rows if text_of(row, self.columns.conclusion)][-1:]:
            heading = self.columns.conclusion or ""
            fields["reference"] = self.concluded(case_id, heading, text_of(row, heading), row.where)
        return fields

    def concluded(self, case_id: str, heading: str, text: str, where: str) -> object:
        """The reference in a decision or an impression, which says other things too."""
        finding = f"the reference was taken from {heading!r}, as nothing surer names it, and may be wrong"
        self.loaded.doubt("unsure_reference", finding, case_id)
        return case_field("reference", text, where)
