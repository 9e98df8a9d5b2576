"""The columns of a table that hold an outcome or tell it. They are taken out before the others are read."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from expert_router.cases.readers.case_columns import named_headings
from expert_router.cases.readers.cells import filled_cells, text_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import OUTCOME_KEYS, ReadOptions
from expert_router.cases.readers.outcome_answers import (
    MORTALITY,
    QUESTION_HEADINGS,
    AnswerColumn,
    death_in_words,
    is_bare_outcome,
    named_answer,
    question_heading,
    says_survival,
    usual_answers,
)
from expert_router.cases.readers.outcome_doubts import separates
from expert_router.cases.readers.outcome_headings import is_late, tells_outcome
from expert_router.cases.readers.outcome_text import are_endings, says_patient_died
from expert_router.core.errors import InputError
from expert_router.core.settings import outcome_named
from expert_router.files.tables import Row, Table, heading_key


@dataclass(frozen=True)
class OutcomeColumns:
    name: str
    answer: AnswerColumn | None
    question: str | None
    only_question: str
    """The table's one question, which need not be copied down every row."""
    telling: tuple[str, ...]
    other_answers: tuple[AnswerColumn, ...]
    other_questions: tuple[str, ...]
    is_unsure: bool
    """Whether nothing says which of the answers is a death."""

    def account_in(self, loaded: LoadedCases) -> None:
        if self.answer:
            loaded.used[self.answer.heading] = (
                f"{'opposite of the ' * self.answer.is_opposite}outcome ({self.name})"
            )
        if self.question:
            loaded.used[self.question] = "the outcome's question"
        for heading in self.telling:
            loaded.withhold(heading)
        reason = 'it may ask about something else. To ask it, add --column "question=HEADING"'
        loaded.skip(self.other_questions, reason)
        if not self.answer:
            loaded.remarks.append(("no_outcome_column", self._how_to_name()))
        elif self.is_unsure:
            sentence = (
                f"took a yes or a 1 in {self.answer.heading!r} for a death. Confirm it with "
                f'--column "outcome={self.answer.heading}", or write "outcome=not {self.answer.heading}".'
            )
            loaded.remarks.append(("unsure_outcome", sentence))

    def _how_to_name(self) -> str:
        sentence = (
            f"no column is headed {self.name!r} or 'outcome', so no prediction can be scored. "
            'Name the column with --column "outcome=HEADING"'
        )
        if self.name == MORTALITY and (opposite := next(filter(says_survival, self.telling), None)):
            return f'{sentence}, or one that says the opposite with --column "outcome=not {opposite}".'
        return f"{sentence}."

    def taken_from(self, table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
        taken = (self.answer and self.answer.heading, self.question, *self.telling, *self.other_questions)
        headings = tuple(name for name in table.headings if name not in taken)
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

    def doubt_answer(self, case_id: str, rows: Sequence[Row], loaded: LoadedCases) -> None:
        """Where another column that could have been the outcome says otherwise."""
        for other in self.other_answers if self.answer else ():
            # One that is not of yes and no holds something else.
            with suppress(InputError):
                said = {other.happened(cell, "") for cell in filled_cells(rows, other.heading)}
                if self.answer and (taken := self._happened(rows)) is not None and (not taken) in said:
                    finding = (
                        f"the outcome was read from {self.answer.heading!r}, and {other.heading!r} disagrees"
                    )
                    loaded.doubt("outcomes_disagree", finding, case_id)

    def separating(self, headings: Iterable[str], cases: Sequence[Sequence[Row]]) -> list[str]:
        """Those columns off which the answer of every case can be read."""
        answers = [self._happened(rows) for rows in cases]
        return [
            heading
            for heading in headings
            if separates(["".join(filled_cells(rows, heading)[-1:]).casefold() for rows in cases], answers)
        ]

    def too_late(self, headings: Sequence[str], cases: Sequence[Sequence[Row]]) -> set[str]:
        """Those columns that would be warned of as evidence, and so are not to be suggested."""
        rows = [row for own in cases for row in own]
        fatal = (name for name in headings if any(map(says_patient_died, filled_cells(rows, name))))
        return {*filter(is_late, headings), *fatal, *self.separating(headings, cases)}

    def _happened(self, rows: Sequence[Row]) -> bool | None:
        answer: bool | None = self.outcomes(rows)[self.name].get("happened")
        return answer

    def _in_row(self, row: Row) -> dict[str, Any]:
        question = {"question": text_of(row, self.question)}
        if not self.answer:
            return question
        written = _of_outcome(text_of(row, self.answer.heading), self.name)
        part = written if isinstance(written, dict) else {"happened": written}
        return question | part | {"happened": self.answer.happened(part.get("happened"), row.where)}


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
    answers = []
    if "outcome" in options.columns:
        answers = [named_answer(name, options.columns["outcome"], table.headings)]
        options = replace(options, columns={**options.columns, "outcome": answers[0].heading})
    spelt = named_headings(options.headings, table.headings, table.source)
    free = [heading for heading in table.headings if heading not in spelt.values()]
    answers = answers or usual_answers(name, free, table.source)
    answers = answers or [
        AnswerColumn(name, heading) for heading in free if heading_key(heading) == "outcomes"
    ]
    answer = answers[0] if answers else None
    question = spelt.get(options.columns.get("question", "")) or question_heading(name, free, table.source)
    questions = set(filled_cells(table.rows, question)) if question else set()
    is_guessed = answer is not None and answer.heading in free
    free = [heading for heading in free if heading not in (answer and answer.heading, question)]
    other_questions = [heading for heading in free if heading_key(heading) in QUESTION_HEADINGS]
    telling = (
        heading
        for heading in free
        if heading not in other_questions
        and (
            tells_outcome(heading, options.outcome_names)
            or are_endings(heading, filled_cells(table.rows, heading))
        )
    )
    return OutcomeColumns(
        name,
        answer,
        question,
        only_question=questions.pop() if len(questions) == 1 else "",
        telling=tuple(telling),
        other_answers=tuple(answers[1:]),
        other_questions=tuple(other_questions),
        is_unsure=is_guessed and _may_be_opposite(answers[0], table),
    )


def _may_be_opposite(answer: AnswerColumn, table: Table) -> bool:
    """Under a bare 'Outcome', 1 is as often the good one."""
    cells = filled_cells(table.rows, answer.heading)
    is_bare = answer.outcome == MORTALITY and is_bare_outcome(answer.heading)
    return is_bare and not any(
        cell[0] == "{" or death_in_words(cell, MORTALITY) is not None for cell in cells
    )
