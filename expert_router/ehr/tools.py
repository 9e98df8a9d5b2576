"""What can be asked of one patient's record at one time. Each tool answers in lines."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any

from rapidfuzz import fuzz, process

from expert_router.core.case import Evidence
from expert_router.core.errors import InputError
from expert_router.ehr.coding import CODE_TABLES, code_book
from expert_router.ehr.database import RecordRow
from expert_router.ehr.lines import abnormality, latest, line, name_of
from expert_router.ehr.sql import run_sql
from expert_router.ehr.sql_worker import MOST_ROWS
from expert_router.ehr.view import KNOWN_AT, PatientView
from expert_router.knowledge.ranker.base import KnowledgeBase

_TERMS, _DISEASES, _DEFINITION_LENGTH = 10, 5, 240
_NUMBER_COLUMNS = ("valuenum", "amount", "value", "result_value")


def _time(text: str | None, default: datetime) -> datetime:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None) if text else default
    except ValueError as error:
        raise InputError(f"{text!r} is no time. Write it as 2150-03-01 14:00.") from error


def _number(row: RecordRow) -> float:
    try:
        return float(next(row[column] for column in _NUMBER_COLUMNS if row.get(column) is not None))
    except (StopIteration, ValueError):
        return float("nan")


class RecordTools:
    def __init__(self, view: PatientView, knowledge: KnowledgeBase) -> None:
        self._view, self._knowledge = view, knowledge
        tools: list[Callable[..., list[str]]] = [
            self.tables,
            self.columns,
            self.records,
            self.latest,
            self.count,
            self.lookup,
            self.knowledge,
            self.sql,
        ]
        self.by_name = {tool.__name__: tool for tool in tools}

    def tables(self) -> list[str]:
        return [f"{table}: {len(self._view.rows(table))} rows" for table in self._view.database.tables]

    def columns(self, table: str) -> list[str]:
        return [", ".join(self._view.columns(self._known(table)))]

    def records(self, table: str, keyword: str = "", **filters: Any) -> list[str]:
        return [line(table, row) for row in reversed(self._chosen(table, keyword, **filters))]

    def latest(self, table: str, keyword: str = "", abnormal: bool = False, **filters: Any) -> list[str]:
        rows = latest(table, self._chosen(table, keyword, **filters))
        rows = [row for row in rows if not abnormal or _is_abnormal(table, row)]
        return [
            line(table, row)
            for row in sorted(rows, key=lambda row: row[KNOWN_AT] or datetime.min, reverse=True)
        ]

    def count(self, table: str, keyword: str = "", **filters: Any) -> list[str]:
        counts = Counter(name_of(table, row) for row in self._chosen(table, keyword, **filters))
        return [f"{counts.total()} rows", *(f"{name}: {count}" for name, count in counts.most_common())]

    def lookup(self, kind: str, words: str) -> list[str]:
        database = self._view.database
        if kind in CODE_TABLES:
            return [f"ICD-{code} {title}" for code, title in code_book(database, kind).search(words, _TERMS)]
        if kind not in ("drug", "medication"):
            raise InputError('Look up a "diagnosis", a "procedure" or a "drug".')
        found = process.extract(
            words, database.drug_names, scorer=fuzz.WRatio, processor=str.lower, limit=_TERMS, score_cutoff=75
        )
        return [name for name, _, _ in found]

    def knowledge(self, words: str) -> list[str]:
        ontology = self._knowledge.ontology
        diseases = dict.fromkeys(ontology.link(words) + self._knowledge.assess([Evidence(text=words)]).leads)
        return [f"{ontology.labels[d]}: {ontology.definitions[d][:_DEFINITION_LENGTH]}" for d in diseases][
            :_DISEASES
        ]

    def sql(self, query: str) -> list[str]:
        lines = run_sql(self._view, query)
        return [f"(Cut to the first {MOST_ROWS:,} rows.)"] * (len(lines) > MOST_ROWS) + lines[:MOST_ROWS]

    def _known(self, table: str) -> str:
        if table not in self._view.database.tables:
            raise InputError(
                f"There is no table {table!r}. There are: {', '.join(self._view.database.tables)}."
            )
        return table

    def _chosen(
        self,
        table: str,
        keyword: str,
        *,
        after: str | None = None,
        before: str | None = None,
        above: float | None = None,
        below: float | None = None,
        abnormal: bool = False,
        ongoing: bool = False,
    ) -> list[RecordRow]:
        first, last = _time(after, datetime.min), _time(before, datetime.max)
        words = [word.strip() for word in keyword.lower().split("|")]
        return [
            row
            for row in self._view.rows(self._known(table))
            if (row[KNOWN_AT] is None or first < row[KNOWN_AT] <= last)
            and (not keyword or _mentions(table, row, words))
            and (above is None or _number(row) > above)
            and (below is None or _number(row) < below)
            and (not abnormal or _is_abnormal(table, row))
            and not (ongoing and any(row.get(end) for end in ("stoptime", "endtime", "outtime")))
        ]


def _mentions(table: str, row: RecordRow, words: list[str]) -> bool:
    text, name = line(table, row).lower(), name_of(table, row).lower()
    return any(word[1:] == name if word.startswith("=") else word in text for word in words)


def _is_abnormal(table: str, row: RecordRow) -> bool:
    return bool(abnormality(row) if table == "labevents" else row.get("org_name"))
