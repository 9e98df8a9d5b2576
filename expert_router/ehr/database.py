"""The files of a database, read where they lie, a few patients at a time.

Each batch of patients reads a CSV file right through, so a large database is best converted to Parquet,
sorted by subject_id. Nothing larger than ten copies of MIMIC-IV's demo has been tried.
"""

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from expert_router.core.errors import InputError
from expert_router.ehr.schema import DICTIONARIES, LABELLED_BY, PATIENT_TABLES, type_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

RecordRow = dict[str, Any]
Tables = dict[str, list[RecordRow]]

PATIENTS_AT_ONCE = 50
_RULES = PATIENT_TABLES | DICTIONARIES
_ENDINGS = (".parquet", ".csv.gz", ".csv")
_MODULES = ("", "hosp", "icu")


def duckdb() -> Any:
    try:
        import duckdb
    except ImportError as error:
        raise InputError(
            'Health records need DuckDB. In the clone, run: pip install -c constraints.txt ".[ehr]"'
        ) from error
    return duckdb


def connect(**config: object) -> "DuckDBPyConnection":
    """In memory only. It installs nothing, spills nothing to disk, and sees no Python variable."""
    closed = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",
        "python_enable_replacements": False,
    }
    connection: DuckDBPyConnection = duckdb().connect(config=closed | config)
    return connection


def _table_files(folder: Path) -> dict[str, Path]:
    present = {path.name.lower(): path for module in _MODULES for path in sorted((folder / module).glob("*"))}
    found = {
        name: [present[name + ending] for ending in _ENDINGS if name + ending in present] for name in _RULES
    }
    return {name: paths[0] for name, paths in found.items() if paths}


def is_database(folder: Path) -> bool:
    return len(_table_files(folder)) > 1


class RecordFiles:
    def __init__(self, folder: Path, files: dict[str, Path]) -> None:
        self.folder, self._files = folder, files
        if missing := [name for name, rule in _RULES.items() if rule.is_required and name not in files]:
            raise InputError(
                f"{folder} lacks the required table {missing[0]}. "
                f"It should be {missing[0]}.csv, .csv.gz or .parquet, in that folder or under hosp/."
            )
        self._headings: dict[str, dict[str, str]] = {}
        self._selects = {name: self.select(name) for name in files}
        self.tables = [
            name for name in PATIENT_TABLES if name in files and LABELLED_BY.get(name, name) in files
        ]
        """The patient tables that can be used."""
        self.skipped = {
            name: "missing" if name not in files else f"{LABELLED_BY[name]} is missing"
            for name in PATIENT_TABLES
            if name not in self.tables
        }
        self._lock = threading.Lock()
        self._batch = lru_cache(2)(self._read_batch)

    def _source(self, name: str) -> str:
        path = self._files[name]
        # DuckDB expands wildcards in any path.
        pattern = "".join(f"[{c}]" if c in "*?[" else c for c in str(path)).replace("'", "''")
        if path.name.lower().endswith(".parquet"):
            return f"read_parquet('{pattern}', hive_partitioning=false)"
        return (
            f"read_csv('{pattern}', header=true, all_varchar=true, quote='\"', escape='\"', skip=0, "
            "comment='', sample_size=1000, buffer_size=4194304, hive_partitioning=false)"
        )

    def has(self, name: str) -> bool:
        return name in self._files

    def headings(self, name: str) -> dict[str, str]:
        """The type of each column in the table's file."""
        if name not in self._headings:
            rows = self.fetch(name, f"DESCRIBE FROM {self._source(name)}")
            self._headings[name] = {row["column_name"].lower(): row["column_type"] for row in rows}
        return self._headings[name]

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Blames the table's file for a query that fails."""
        try:
            yield
        except duckdb().Error as error:
            cause = " ".join(str(error).partition("LINE 1:")[0].splitlines()[:3])
            raise InputError(f"{self._files[name]} cannot be read: {cause}") from error

    def fetch(self, name: str, query: str) -> list[RecordRow]:
        with self.reading(name), connect(threads=1) as connection:
            cursor = connection.execute(query)
            columns = [column[0] for column in cursor.description]
            return [dict(zip(columns, values, strict=True)) for values in cursor.fetchall()]

    def select(self, name: str, *more: str) -> str:
        """A subquery for the table's usual columns and any more, typed. One that the file lacks is null."""
        rule, source, present = _RULES[name], self._source(name), self.headings(name)
        if missing := [column for column in rule.needed.split() if column not in present]:
            raise InputError(f"{self._files[name]} lacks the required column {missing[0]}.")
        if present.get("icd_code", "VARCHAR") != "VARCHAR":
            raise InputError(
                f"{self._files[name]} holds icd_code as numbers, which loses leading zeros. Save it as text."
            )
        cells = {column: f'"{column}"' if column in present else "NULL" for column in (*rule.columns, *more)}
        cells |= {"icd_code": "trim(icd_code)"} if "icd_code" in cells else {}
        typed = (f'CAST({cell} AS {type_of(column)}) AS "{column}"' for column, cell in cells.items())
        return f"(SELECT {', '.join(typed)} FROM {source})"

    def columns(self, table: str) -> list[str]:
        dictionary = DICTIONARIES[LABELLED_BY[table]].columns if table in LABELLED_BY else []
        return list(dict.fromkeys(PATIENT_TABLES[table].columns + dictionary))

    def dictionary(self, name: str) -> list[RecordRow]:
        return self.fetch(name, f"FROM {self._selects[name]} ORDER BY ALL") if name in self._files else []

    @cached_property
    def drug_names(self) -> list[str]:
        if "prescriptions" not in self.tables:
            return []
        query = (
            f"SELECT DISTINCT drug FROM {self._selects['prescriptions']} WHERE drug IS NOT NULL ORDER BY drug"
        )
        return [row["drug"] for row in self.fetch("prescriptions", query)]

    @cached_property
    def admission_counts(self) -> dict[int, int]:
        """For each patient who has an admission, in the order of their ids."""
        query = (
            f"SELECT subject_id, count(*) AS n FROM {self._selects['admissions']} GROUP BY ALL ORDER BY ALL"
        )
        return {
            row["subject_id"]: row["n"]
            for row in self.fetch("admissions", query)
            if row["subject_id"] is not None
        }

    @cached_property
    def patients(self) -> list[int]:
        return list(self.admission_counts)

    def whole_record(self, patient: int) -> Tables:
        """Past and future alike. The panel only ever gets a `PatientView` of it."""
        place = bisect_left(self.patients, patient)
        if self.patients[place : place + 1] != [patient]:
            raise InputError(f"{self.folder} has no admission of the patient {patient}.")
        with self._lock:
            return self._batch(place // PATIENTS_AT_ONCE)[patient]

    def _read_batch(self, number: int) -> dict[int, Tables]:
        """A text file must be read through for any patient, so neighbours are fetched together."""
        patients = self.patients[number * PATIENTS_AT_ONCE :][:PATIENTS_AT_ONCE]
        records = defaultdict[int, Tables](lambda: {name: [] for name in self.tables})
        for name in self.tables:
            for row in self.fetch(name, self._rows_of(name, patients)):
                records[row["subject_id"]][name].append(row)
        return records

    def _rows_of(self, name: str, patients: Sequence[int]) -> str:
        source = self._selects[name]
        if dictionary := LABELLED_BY.get(name):
            keys = [
                column
                for column in DICTIONARIES[dictionary].columns
                if column in PATIENT_TABLES[name].columns
            ]
            source += f" LEFT JOIN {self._selects[dictionary]} USING ({', '.join(keys)})"
        return (
            f"SELECT * FROM {source} WHERE subject_id BETWEEN {patients[0]} AND {patients[-1]} ORDER BY ALL"
        )


def open_database(folder: Path) -> RecordFiles:
    """The same object for as long as the files stay as they are."""
    files = _table_files(folder)
    return _opened(folder, tuple((name, path, path.stat().st_mtime_ns) for name, path in files.items()))


@lru_cache(1)
def _opened(folder: Path, files: tuple[tuple[str, Path, int], ...]) -> RecordFiles:
    return RecordFiles(folder, {name: path for name, path, _ in files})
