"""A health record as an evidence source. A request is a tool call, a SELECT, or plain words."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from expert_router.core.case import SETTING, Case
from expert_router.core.errors import InputError
from expert_router.core.inquiry import Answer
from expert_router.ehr.admissions import TOPICS, recent
from expert_router.ehr.database import RecordFiles
from expert_router.ehr.lines import FactLine, as_evidence, name_of, when
from expert_router.ehr.sql_worker import ROW_LENGTH
from expert_router.ehr.tools import RecordTools
from expert_router.ehr.view import PatientView
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.seeking.matching import asks_for_the_answer
from expert_router.seeking.meaning import LONGEST_REQUEST, Meaning, meaning_of, request_meaning, within
from expert_router.seeking.parts import parts_of

_PAGE_LINES, _LINE_LENGTH = 60, 400
_CALL = re.compile(r"\w+\(.*\)", re.DOTALL)
_SELECT = re.compile(r"(?:select|with|from)\s", re.IGNORECASE)
_WORD = re.compile(r"[a-z0-9]+")
_FEWEST_INITIALS = 3
_LABS = "labevents"
_SEARCHES = ("records", "latest", "count")
_NOT_OF_THE_PATIENT = ("tables", "columns", "lookup", "knowledge")
_GUIDE = """A request is one call to the patient's record as it stands now. The tools:
tables(); columns(table); records(table, keyword); latest(table, keyword); count(table, keyword); \
lookup("diagnosis" or "procedure" or "drug", words); knowledge(words); sql(query).
records, latest and count also take after=, before= (times), above=, below= (values), abnormal=True and \
ongoing=True. Any tool takes page=. For example: latest("labevents", "sodium|potassium").
The tables: {tables}."""


_WHOLE_TABLES = {
    ("history",): "diagnoses_icd",
    ("history", "past medical history"): "diagnoses_icd",
    ("history", "medications"): "prescriptions",
    ("laboratory tests",): "labevents",
    ("laboratory tests", "microbiology"): "microbiologyevents",
}
_SEARCHED = ("labevents", "microbiologyevents", "chartevents", "omr", "prescriptions")


def _names(view: PatientView, table: str) -> list[str]:
    return sorted({name_of(table, row) for row in view.rows(table)})


def _blood_tests(view: PatientView) -> set[str]:
    return {name_of(_LABS, row) for row in view.rows(_LABS) if row["fluid"] in (None, "Blood")}


def _is_short_for(words: Collection[str], name: str) -> bool:
    initials = "".join(word[0] for word in _WORD.findall(name.lower()))
    return len(initials) >= _FEWEST_INITIALS and set(words) == {initials}


def _fits(asked: Meaning, name: str, *, is_of_blood: bool) -> bool:
    held = meaning_of(name)
    if asked.specimens and not asked.specimens & ({("blood",)} if is_of_blood else held.specimens):
        return False
    if any(within(own, kind) for own in held.enquiries for kind in asked.enquiries if len(kind) > 1):
        return True
    return bool(asked.words) and (asked.words <= held.words or _is_short_for(asked.words, name))


def _fitting(asked: Meaning, view: PatientView, table: str) -> list[str]:
    """A laboratory test that names no specimen is of blood, if the patient has had it of blood."""
    blood = _blood_tests(view) if table == _LABS else set()
    names = [name for name in _names(view, table) if _fits(asked, name, is_of_blood=name in blood)]
    return names if asked.specimens else [name for name in names if name in blood] or names


def _table_and_keyword(request: str, view: PatientView) -> tuple[str, str] | None:
    asked = request_meaning(request)
    if "output" in asked.words:
        return "outputevents", ""
    for table in _SEARCHED:
        if fitting := _fitting(asked, view, table):
            return table, "|".join(f"={name}" for name in fitting)
    tables = [_WHOLE_TABLES[kind] for kind in sorted(asked.enquiries) if kind in _WHOLE_TABLES]
    return (tables[0], "") if tables and not (asked.words and tables[0] == _LABS) else None


def _also_called(keyword: str, view: PatientView) -> list[str]:
    """The tests that a keyword means and the record names otherwise, as "WBC" does "White Blood Cells"."""
    blood, found = sorted(_blood_tests(view)), []
    for word in (word.strip() for word in keyword[:LONGEST_REQUEST].split("|")):
        if not (written := set(_WORD.findall(word.lower()))) or word.startswith("="):
            continue
        # The tree's names are looser than the record's: there, "hemoglobin" is the hematocrit too.
        if any(written <= set(_WORD.findall(name.lower())) for name in blood):
            found += [name for name in blood if _is_short_for(written, name)]
        else:
            asked = meaning_of(word)
            found += [n for n in _fitting(asked, view, _LABS) if _has_every_word(asked, n)]
    return found


def _has_every_word(asked: Meaning, name: str) -> bool:
    return asked.words <= meaning_of(name).words or _is_short_for(asked.words, name)


@dataclass(frozen=True)
class _Call:
    tool: str
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)


def _lines(call: _Call, tools: RecordTools, view: PatientView) -> list[str]:
    """A search of the laboratory results also finds a test by its other names, and puts blood first."""
    given = dict(zip(("table", "keyword"), call.arguments, strict=False)) | call.options
    keyword, tool = given.get("keyword"), tools.by_name[call.tool]
    if call.tool not in _SEARCHES or given.get("table") != _LABS or not keyword:
        return tool(*call.arguments, **call.options)
    meant, blood = _also_called(keyword, view), _blood_tests(view)
    wider = "|".join([keyword, *(f"={name}" for name in meant)])
    if "keyword" in call.options:
        lines = tool(*call.arguments, **call.options | {"keyword": wider})
    else:
        lines = tool(_LABS, wider, *call.arguments[2:], **call.options)

    def order(line: str) -> tuple[bool, bool]:
        name = line.facts[0]["name"] if isinstance(line, FactLine) else ""
        return name not in meant, name not in blood

    return sorted(lines, key=order)


def _parsed(request: str) -> _Call:
    """Only literals are read. Nothing in a request is ever run."""
    try:
        call = ast.parse(request, mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            values = [node.id if isinstance(node, ast.Name) else ast.literal_eval(node) for node in call.args]
            return _Call(
                call.func.id, tuple(values), {str(k.arg): ast.literal_eval(k.value) for k in call.keywords}
            )
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError('Write one call with quoted arguments, such as latest("labevents", "sodium").')


class RecordSource:
    is_live = True

    def __init__(self, case: Case, database: RecordFiles, knowledge: KnowledgeBase) -> None:
        assert case.record is not None and case.patient is not None
        self._case, self._link, self._knowledge = case, case.record, knowledge
        self._views = [PatientView(database, int(case.patient), cutoff) for cutoff in case.record.cutoffs]
        self.guide = _GUIDE.format(tables=", ".join(database.tables))

    def available(self, stage: int) -> list[str]:
        """The pieces of evidence that the curated setting would have been given."""
        return [
            f"{item.topic}, stage {number}"
            for number, given in enumerate(self._case.stages[:stage], 1)
            for item in given.evidence
            if item.topic
        ]

    def questions(self, stage: int) -> list[str]:
        since = when(self._link.cutoffs[stage - 2] if stage > 1 else recent(self._link.admitted))
        calls = {
            "diagnoses_icd": "" if stage == 1 else None,
            "labevents": f', abnormal=True, after="{since}"',
            "prescriptions": f', after="{when(self._link.admitted)}"',
            "microbiologyevents": f', after="{since}"',
            "procedureevents": f', after="{since}"',
        }
        tables = self._views[0].database.tables
        return [
            f'latest("{table}"{more})'
            for table, more in calls.items()
            if table in tables and more is not None
        ]

    def parts(self, request: str) -> list[str]:
        bare = _bare(request)
        return [request] if _SELECT.match(bare) or _CALL.fullmatch(bare) else parts_of(request)

    def answer(self, request: str, stage: int, held: Collection[str]) -> Answer:
        view = self._views[stage - 1]
        tools = RecordTools(view, self._knowledge)
        try:
            call = self._call_for(_bare(request), view)
            if call is None:
                return Answer(outcome="none")
            if call.tool not in tools.by_name:
                raise InputError(f"There is no tool {call.tool}. There are: {', '.join(tools.by_name)}.")
            page = call.options.pop("page", 1)
            lines = _page(_lines(call, tools, view), page, ROW_LENGTH if call.tool == "sql" else _LINE_LENGTH)
        except InputError as error:
            return Answer(outcome="refused", note=str(error))
        except (TypeError, AttributeError):
            return Answer(outcome="refused", note="Those are not the arguments of that tool.")
        if not lines:
            return Answer(outcome="none")
        read = (
            topic
            for topic, tables in TOPICS.items()
            if any(re.search(rf"\b{t}\b", str(call)) for t in tables)
        )
        topic = call.tool if call.tool in _NOT_OF_THE_PATIENT else next(read, "record")
        evidence = as_evidence(lines, SETTING if call.tool in _NOT_OF_THE_PATIENT else topic)
        return Answer(outcome="released", item=f"{topic}, stage {stage}", evidence=evidence)

    def _call_for(self, request: str, view: PatientView) -> _Call | None:
        if _SELECT.match(request):
            return _Call("sql", (request,))
        if _CALL.fullmatch(request):
            return _parsed(request)
        if asks_for_the_answer(request):
            raise InputError("Ask for one specific thing.")
        chosen = _table_and_keyword(request, view)
        if chosen is None or chosen[0] not in view.database.tables:
            return None
        is_history = chosen[0] in TOPICS["history"]
        return _Call("latest", chosen, {} if is_history else {"after": when(recent(self._link.admitted))})


def _bare(request: str) -> str:
    return request.strip().strip("`")


def _page(lines: list[str], page: object, line_length: int) -> list[str]:
    """Wide rows come fewer to a page, so that no page is longer for them."""
    widest = min(max(map(len, lines), default=0), line_length)
    size = _PAGE_LINES * _LINE_LENGTH // max(widest, _LINE_LENGTH)
    pages = max(ceil(len(lines) / size), 1)
    if not isinstance(page, int) or not 1 <= page <= pages:
        raise InputError(f"page should be from 1 to {pages}.")
    shown = [
        line if len(line) <= line_length else f"{line[:line_length]}… (cut)"
        for line in lines[(page - 1) * size :][:size]
    ]
    more = f" Ask again with page={page + 1} for more." * (page < pages)
    return shown + [f"(Page {page} of {pages}, of {len(lines):,} lines.{more})"] * (pages > 1)
