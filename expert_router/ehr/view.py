"""One patient's record as it stood at one time. The rules against seeing the future apply here."""

from datetime import datetime, timedelta

from expert_router.ehr.database import RecordFiles, RecordRow
from expert_router.ehr.schema import PATIENT_TABLES

KNOWN_AT = "known_at"
"""The column that every row of a view gains: when it became visible."""

_DAY = timedelta(days=1)


def _time(row: RecordRow, column: str) -> datetime | None:
    """A row that has only a date is taken to happen when that day ends."""
    date = row.get(column.replace("time", "date"))
    return row.get(column) or (date and date + _DAY)


class PatientView:
    def __init__(self, database: RecordFiles, patient: int, cutoff: datetime) -> None:
        self.database, self.patient, self.cutoff = database, patient, cutoff
        self._tables: dict[str, list[RecordRow]] = {}

    def columns(self, table: str) -> list[str]:
        return [*self.database.columns(table), KNOWN_AT]

    def rows(self, table: str) -> list[RecordRow]:
        """Oldest first. A table that the database lacks is empty."""
        if table not in self._tables:
            self._tables[table] = self._visible(table)
        return self._tables[table]

    def _visible(self, table: str) -> list[RecordRow]:
        record, rule, rows = self.database.whole_record(self.patient), PATIENT_TABLES[table], []
        billed = {
            row["hadm_id"]: row["dischtime"] and row["dischtime"] + _DAY for row in record["admissions"]
        }
        for row in record.get(table, ()):
            times = (
                [billed.get(row["hadm_id"])] if rule.is_billing else [_time(row, c) for c in rule.known_after]
            )
            if all(self._has_passed(time) for time in times):
                blank = {
                    cell: None for cell, time in rule.blank_until.items() if not self._has_passed(row[time])
                }
                rows.append(row | blank | {KNOWN_AT: max(filter(None, times), default=None)})
        # Ties are broken by what is visible, so that not even the order depends on a hidden cell.
        return sorted(
            rows, key=lambda row: (row[KNOWN_AT] or datetime.min, str(row) if rule.blank_until else "")
        )

    def _has_passed(self, time: datetime | None) -> bool:
        return time is not None and time <= self.cutoff
