"""The grades on filled sheets, by distinct answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from expert_router.core.errors import InputError
from expert_router.core.results import Result
from expert_router.eval.agreement.label_files import key_of_ids, labels_in
from expert_router.eval.agreement.labels import CANNOT_JUDGE, Written, label_key
from expert_router.files.tables import Table, heading_key, listed
from expert_router.runs.run import Run
from expert_router.runs.sheets.codes import shared_code
from expert_router.runs.sheets.matching import RunCase, SheetCodes, is_sheet
from expert_router.runs.sheets.questions import SHIPPED, Question, question_in, was_a_question
from expert_router.runs.sheets.systems import failed


@dataclass(frozen=True)
class FilledSheets:
    answers: dict[str, Result]
    """Each distinct answer, by an id: its case's, and among several runs the names of those that gave it."""
    ids: list[dict[str, str]]
    """For each run, the id of its answer to each case that it answered."""
    grades: Written
    questions: dict[Question, Written]
    notes: list[str]


def read_sheets(tables: Sequence[Table], runs: Sequence[Run], names: Sequence[str]) -> FilledSheets:
    codes = SheetCodes(runs)
    notes = codes.check(tables)
    id_of = _answer_ids(codes, names, with_plan=codes.show_plans(tables))
    lost = set(failed(runs[0]))
    set_aside: set[RunCase] = set()

    def by_answer(columns: Sequence[Table]) -> Written:
        written: Written = {}
        for key, cells in labels_in(columns).items():
            if any(text for _, text in cells.values()):
                set_aside.update(codes.outdated.get(key, ()))
            if key in codes.current:
                for answer in codes.current[key]:
                    written.setdefault(id_of[answer], {}).update(cells)
            elif key in case_ids and key not in lost:
                written.setdefault(key, {}).update(cells)
        return written

    case_ids = {
        table.text(row, key_of_ids(table)) for table in tables if not is_sheet(table) for row in table.rows
    }
    asked = _question_columns(tables)
    grades = by_answer([_without_questions(table) for table in tables])
    questions = {question: by_answer(columns) for question, columns in asked.items()}
    for question, columns in asked.items():
        if unasked := {table.source for table in tables} - {column.source for column in columns}:
            notes.append(
                f"There is no column for the question {question.name!r} in {listed(sorted(unasked))}."
            )
    regraded = {name for name, cells in grades.items() if any(text for _, text in cells.values())}
    if outdated := sorted({id_of[answer] for answer in set_aside} - regraded):
        notes.append(
            "Set aside as ungraded, because they were graded against a reference that has since been "
            f"corrected: {listed(outdated)}. Export a new sheet, grade those rows, and give both files."
        )
    # Answers that share a row may be framed differently, and the runs' order must not pick the one to score.
    alike: dict[str, list[Result]] = {}
    for answer, name in id_of.items():
        alike.setdefault(name, []).append(codes.results[answer])
    return FilledSheets(
        answers={name: min(results, key=lambda result: result.conclusion) for name, results in alike.items()},
        ids=[
            {a.case_id: name for a, name in id_of.items() if a.run == number} for number in range(len(runs))
        ],
        grades=grades,
        questions=questions,
        notes=notes,
    )


def _answer_ids(codes: SheetCodes, names: Sequence[str], *, with_plan: bool) -> dict[RunCase, str]:
    if len(names) == 1:
        return {answer: answer.case_id for answer in codes.results}
    alike: dict[str, list[RunCase]] = {}
    for answer, result in codes.results.items():
        alike.setdefault(shared_code(result, with_plan=with_plan), []).append(answer)
    return {
        answer: f"{answer.case_id} ({', '.join(sorted(names[twin.run] for twin in twins))})"
        for twins in alike.values()
        for answer in twins
    }


def _without_questions(table: Table) -> Table:
    """A question's name may look like a rater's."""
    return replace(table, headings=tuple(h for h in table.headings if not question_in(h)))


def _question_columns(tables: Sequence[Table]) -> dict[Question, list[Table]]:
    """For each question, the tables that ask it, with its column in the place of their labels."""
    described = [q for table in tables for heading in table.headings if (q := question_in(heading))]
    # By key, a heading is still known after a program has changed its letter case or punctuation.
    known = {heading_key(question.heading): question for question in [*described[::-1], *SHIPPED.values()]}
    columns: dict[Question, list[Table]] = {}
    for table in tables:
        for heading in table.headings:
            if question := known.get(heading_key(heading)) or _shipped_by_name(table, heading):
                found = {key: name for key, name in table.found.items() if key in ("id", "case_id", "rater")}
                column = replace(table, headings=(heading,), found=found | {"label": heading})
                _check_one_scale(question, column, columns)
                columns.setdefault(question, []).append(column)
            elif was_a_question(heading) and is_sheet(table) and heading not in table.found.values():
                raise InputError(
                    f"{table.source}: the heading {heading!r} has lost its scale. Put it back as it was "
                    f"exported, in the form {SHIPPED['harm'].heading!r}."
                )
    return columns


def _shipped_by_name(table: Table, heading: str) -> Question | None:
    """A column called just "plan" may be a grader's notes, so it counts only with answers on the scale."""
    if not (question := SHIPPED.get(heading_key(heading))) or heading in table.found.values():
        return None
    given = {label_key(cell) for row in table.rows if isinstance(cell := row.cells.get(heading), str)}
    return question if given & set(question.scale) and given <= {"", CANNOT_JUDGE, *question.scale} else None


def _check_one_scale(question: Question, column: Table, columns: dict[Question, list[Table]]) -> None:
    for other, earlier in columns.items():
        is_twice = other == question and earlier[-1].source == column.source
        if is_twice or (other != question and heading_key(other.name) == heading_key(question.name)):
            raise InputError(
                f"The question {question.name!r} has the column {earlier[-1].headings[0]!r} in "
                f"{earlier[-1].source} and {column.headings[0]!r} in {column.source}. Give it one column on "
                "each sheet, with the same heading."
            )
