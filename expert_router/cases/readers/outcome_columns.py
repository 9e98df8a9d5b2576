"""The columns of a table that hold an outcome or tell it. They are taken out before the others are read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from expert_router.cases.readers.case_columns import named_headings
from expert_router.cases.readers.cells import filled_cells, text_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import OUTCOME_KEYS, ReadOptions
from expert_router.cases.readers.outcome_headings import (
    are_endings,
    outcome_heading,
    question_heading,
    tells_outcome,
)
from expert_router.core.case import yes_or_no
from expert_router.core.errors import InputError
from expert_router.core.settings import outcome_named
from expert_router.files.tables import Row, Table, heading_key


@dataclass(frozen=True)
class OutcomeColumns:
    name: str
    answer: str | None
    question: str | None
    only_question: str
    """The table's one question, which need not be copied down every row."""
    telling: tuple[str, ...]

    def account_in(self, loaded: LoadedCases) -> None:
        uses = {self.answer: f"outcome ({self.name})", self.question: "the outcome's question"}
        loaded.used |= {heading: use for heading, use in uses.items() if heading}
        for heading in self.telling:
            loaded.withhold(heading)
        if not self.answer:
            sentence = (
                f"no column is headed {self.name!r} or 'outcome', so no prediction can be scored. "
                'Name the column with --column "outcome=HEADING".'
            )
            loaded.remarks.append(("no_outcome_column", sentence))

    def taken_from(self, table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
        headings = tuple(
            name for name in table.headings if name not in (self.answer, self.question, *self.telling)
        )
        columns = {key: name for key, name in options.columns.items() if key not in OUTCOME_KEYS}
        return replace(table, headings=headings), replace(options, columns=columns)

    def outcomes(self, rows: Sequence[Row]) -> dict[str, Any]:
        """Of the case that has these rows. Each part is written once, or is the same in all of them."""
        outcome: dict[str, Any] = {}
        for row in rows:
            for key, value in self._in_row(row).items():
                if value not in (None, "") and outcome.setdefault(key, value) != value:
                    what = "question" if key == "question" else "outcome"
                    raise InputError(
                        f"{row.where}: the {what} differs from that in another row of the same case. "
                        "Write one, or give each case an id of its own."
                    )
        return {self.name: {"question": self.only_question} | outcome}

    def _in_row(self, row: Row) -> dict[str, Any]:
        written = _of_outcome(text_of(row, self.answer), self.name)
        part = written if isinstance(written, dict) else {"happened": written}
        try:
            happened = yes_or_no(part.get("happened"))
        except ValueError as error:
            raise InputError(
                f"{row.where}, column {self.answer!r}: the outcome {error}. "
                'If another column holds it, name that with --column "outcome=HEADING".'
            ) from None
        return {"question": text_of(row, self.question), **part, "happened": happened}


def _of_outcome(cell: str, name: str) -> object:
    """A record without stages has its `outcomes` in one cell, as JSON."""
    if not cell.startswith("{"):
        return cell
    try:
        written = json.loads(cell)
    except (ValueError, RecursionError):
        return cell
    if "happened" in written or "question" in written:
        return written
    return next((value for key, value in written.items() if outcome_named(key) == name), None)


def outcome_columns(table: Table, options: ReadOptions, name: str) -> OutcomeColumns:
    spelt = named_headings(options.headings, table.headings, table.source)
    named = {key: spelt[heading] for key, heading in options.columns.items()}
    free = [heading for heading in table.headings if heading not in spelt.values()]
    answer = named.get("outcome") or outcome_heading(name, free, table.source)
    answer = answer or next((heading for heading in free if heading_key(heading) == "outcomes"), None)
    question = named.get("question") or question_heading(name, free, table.source)
    questions = set(filled_cells(table.rows, question)) if question else set()
    telling = (
        heading
        for heading in free
        if heading not in (answer, question)
        and (tells_outcome(heading, options.outcome_names) or are_endings(filled_cells(table.rows, heading)))
    )
    return OutcomeColumns(
        name, answer, question, questions.pop() if len(questions) == 1 else "", tuple(telling)
    )
