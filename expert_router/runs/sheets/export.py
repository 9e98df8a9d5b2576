"""Writing the sheet."""

import random
import warnings
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from expert_router.cases.readers.alternatives import ALTERNATIVES
from expert_router.core.errors import InputError
from expert_router.core.results import Result
from expert_router.eval.agreement.labels import CANNOT_JUDGE, VERDICTS
from expert_router.files.tables import listed
from expert_router.files.tables.writing import XLSX_CELL_CHARACTERS, Layout, write_table
from expert_router.runs.run import Run
from expert_router.runs.sheets.cells import PLAN, answer_cells, case_evidence
from expert_router.runs.sheets.codes import CODE, own_code, shared_code
from expert_router.runs.sheets.questions import SHIPPED, Question, read_questions
from expert_router.runs.sheets.systems import Runs, answered, failed, gradable_runs, unlike_references

# Excel splits a longer cell of a CSV file into new rows. The margin is for escapes.
_LONGEST_CELL = XLSX_CELL_CHARACTERS - 2000


def export_sheet(run: Runs, path: str | Path, *, questions: Sequence[str] = (), seed: int = 0) -> int:
    """Write the answers of one or more runs as a shuffled, blinded sheet, and return its number of rows.

    No row shows a case id, model, strategy or score, and every row of a case shows all the evidence that any
    run saw. A system's style may still hint at it, so read a few rows first. The sheet holds the cases' text.
    Only xlsx has drop-downs and instructions. With any further question, the runs' decisions are shown too.

    Give each grader a copy, and read them back with `correlate_runs`.

    Args:
        run: A run or its folder, or a list of them. An answer that several gave has one row.
        path: A new `.xlsx`, `.csv` or `.tsv` file.
        questions: What to ask besides the grade: "plan", "harm", or your own with its scale from the lowest
            step, as in "clarity: Is it easy to follow?=poor,fair,good". The wording is optional. End the
            scale with ",lower is better" if it is.
        seed: Decides the order of the rows. Sheets of the same runs read back alike whatever their seeds.

    Raises:
        InputError: The file exists, a run has no answer, or the runs use one id for different cases.
    """
    asked, runs, file = read_questions(questions), gradable_runs(run), Path(path).expanduser()
    if file.exists():
        raise InputError(f"{file} exists, and may hold someone's grades. Choose another name.")
    _check_gradable(runs)
    planless = [one for one in runs if not any(s.decisions for r in answered(one) for s in r.stages)]
    with_plan = bool(asked) and len(planless) < len(runs)
    layout = _layout(asked, with_plan)
    rows = _rows(runs, with_plan)
    random.Random(seed).shuffle(rows)
    cells = [[_fitting(row.get(heading, "")) for heading in layout.widths] for row in rows]
    write_table(file, list(layout.widths), cells, layout)

    for one in runs:
        if lost := failed(one):
            whose = f"{one.path}: " if len(runs) > 1 else ""
            note = (
                f"{whose}Not on the sheet, and counted as not correct, because they failed: {listed(lost)}."
            )
            warnings.warn(note, stacklevel=2)
    if planless and (with_plan or SHIPPED["plan"] in asked):
        effect = (
            "an empty plan may give the system away" if with_plan else "only the conclusions can be judged"
        )
        paths = listed(str(one.path) for one in planless)
        warnings.warn(f"There is no plan or decision in {paths}, so {effect}.", stacklevel=2)
    return len(rows)


def _check_gradable(runs: Sequence[Run]) -> None:
    for run in runs:
        if not answered(run):
            raise InputError(f"{run.path} has no answer to grade: none of its cases succeeded.")
    for first, second in combinations(runs, 2):
        if unlike := unlike_references(first, second):
            raise InputError(
                f"{first.path} and {second.path} have different references for {listed(unlike, 5)}. "
                "Make the same corrections in both."
            )


def _rows(runs: Sequence[Run], with_plan: bool) -> list[dict[str, str]]:
    """In the order of their codes, which owes nothing to the order of the runs."""
    by_case: dict[str, list[Result]] = {}
    for result in (result for run in runs for result in run.results):
        by_case.setdefault(result.case_id, []).append(result)
    evidence = {name: case_evidence(results) for name, results in by_case.items()}
    is_shared = len(runs) > 1 or with_plan
    if not is_shared:
        coded = {own_code(runs[0], result): result for result in answered(runs[0])}
    else:
        coded = {shared_code(result, with_plan=with_plan): result for run in runs for result in answered(run)}
    return [
        {CODE: code, **answer_cells(result, is_shared=is_shared), "evidence": evidence[result.case_id]}
        for code, result in sorted(coded.items())
    ]


def _fitting(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]} [cut short]"


def _layout(questions: Sequence[Question], with_plan: bool) -> Layout:
    shown = {CODE: 17, "reference": 28, "diagnosis": 28, "conclusion": 55} | ({PLAN: 45} if with_plan else {})
    asked = {"grade": 14} | {question.heading: 20 for question in questions}
    return Layout(
        title="Grades",
        widths=shown | asked | {"comment": 25, "evidence": 100},
        choices={"grade": (*reversed(VERDICTS), CANNOT_JUDGE)} | {q.heading: q.choices for q in questions},
        instructions=(
            "Each row of the worksheet Grades is an answer to one case. The rows are in random order, and a "
            "case may come up again with another answer. Judge each row on its own.",
            "Compare the diagnosis and the conclusion with the reference, and choose a grade. Where the "
            f"reference is empty, judge from the evidence. {ALTERNATIVES} separates references that are all "
            "accepted. An answer may have been given on only a part of the evidence shown.",
            "correct: it names the same condition, in any wording.",
            "partly: it is close but incomplete, such as the right family of disease, or one of two "
            "diagnoses.",
            "wrong: it names another condition, or none.",
            f"{CANNOT_JUDGE}: the row is set aside, as an empty grade is.",
            *(f"Column {q.heading}. {q.wording or 'Choose one step of the scale.'}" for q in questions),
            "The comment is optional. You may sort and filter whole rows, but do not change the headings or "
            "the column code.",
            "Work alone, in your own copy, and save it as xlsx or CSV.",
        ),
    )
