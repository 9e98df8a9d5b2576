"""From filled sheets to each system's figures, and the score's agreement with the graders."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.eval.agreement import label_files, measuring
from expert_router.eval.agreement.accuracy import Grading
from expert_router.eval.agreement.labels import read_labels
from expert_router.eval.agreement.results import LeftOut
from expert_router.eval.agreement.systems import GradedQuestion, GradedRuns
from expert_router.eval.scoring import Scorer
from expert_router.eval.statistics import RESAMPLES
from expert_router.files.tables import listed
from expert_router.runs.comparison.pairing import unique_names
from expert_router.runs.run import Run
from expert_router.runs.sheets.agreement import ScoreAgreement
from expert_router.runs.sheets.codes import CODE
from expert_router.runs.sheets.figures import SystemFigures
from expert_router.runs.sheets.reading import read_sheets
from expert_router.runs.sheets.systems import Runs, gradable_runs


def correlate_run(
    run: Run | str | Path,
    labels: label_files.LabelFiles,
    *,
    scorer: Scorer | None = None,
    measure: measuring.Measure = "f1",
    order: Sequence[str] | None = None,
    correct_from: str | float | None = None,
    baselines: bool = True,
    columns: Mapping[str, str] | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Grading:
    """Read clinicians' grades of a run: the accuracy they verify, and ClinFEScore's agreement with them.

    `correlate_runs` describes the arguments, and also gives the figures of a sheet's further questions.

    Raises:
        InputError: A sheet is unreadable, has no grade, or belongs to another run.
    """
    graded = correlate_runs(
        [run],
        labels,
        scorer=scorer,
        measure=measure,
        order=order,
        correct_from=correct_from,
        baselines=baselines,
        columns=columns,
        worksheet=worksheet,
        encoding=encoding,
        seed=seed,
        resamples=resamples,
    )
    figures = {name: value for name, value in graded.systems[0] if name in Grading.model_fields}
    return Grading(**figures, agreement=graded.agreement, notes=graded.notes)


def correlate_runs(
    runs: Runs,
    labels: label_files.LabelFiles,
    *,
    scorer: Scorer | None = None,
    measure: measuring.Measure = "f1",
    order: Sequence[str] | None = None,
    correct_from: str | float | None = None,
    baselines: bool = True,
    columns: Mapping[str, str] | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> GradedRuns:
    """Read clinicians' grades of runs: each one's figures, their paired tests, and ClinFEScore's agreement.

    Graders may sort rows, add columns, share the rows out, and save in another format. A case is correct if
    more than half of its graders say so. A failed case counts as not correct, and an ungraded one does not
    count. A row that showed a reference which has since been corrected is ungraded.

    Args:
        runs: Some or all of a sheet's runs or their folders, in any order. Each is tested against the first.
        labels: Sheets from `export_sheet`, one for each grader. For one run, also tables of ids and labels.
        scorer: ClinFEScore with other settings than the default.
        measure: Which of its figures to correlate.
        order: The grades from lowest to highest, if they are words that are not on a well-known scale.
        correct_from: The lowest grade that counts as correct, if that is not `correct`, `yes` or 1.
        baselines: Whether to test ClinFEScore against token F1, ROUGE-L and cosine.
        columns: Headings that are not the usual ones, as in `{"label": "Dr Okafor"}`.
        worksheet: Which sheet of a workbook, where several have the columns.
        encoding: That of a text file which is not Unicode or Windows-1252, such as "gbk".
        seed: The seed of the bootstrap.
        resamples: How many resamples it draws.

    Raises:
        InputError: A sheet is unreadable or has no grade, a run is not on it, or the runs use one id for
            different cases.
    """
    options = measuring.AgreementOptions(measure, seed, resamples)
    opened, headings = gradable_runs(runs), columns or {}
    if unknown := [key for key in headings if key != "id" and not label_files.is_label_key(key)]:
        raise InputError(
            f"Cannot name a column for {listed(unknown)}. For a run the choices are 'id', "
            "'label' and 'rater_...'."
        )
    tables = label_files.read_label_tables(
        labels, headings, worksheet=worksheet, encoding=encoding, id_names=(CODE,)
    )
    names = unique_names(opened)
    sheets = read_sheets(tables, opened, names)
    grades = read_labels(sheets.grades, order)
    asked = {q.name: read_labels(written, q.worst_first) for q, written in sheets.questions.items()}
    if not any(measuring.join(sheets.answers, given)[0] for given in (grades, *asked.values())):
        cause = " ".join(sheets.notes) or "Was the sheet saved?"
        raise InputError(f"No answer is graded in {listed(table.source for table in tables)}. {cause}")

    figures = SystemFigures(opened, names, sheets, options)
    agreements = ScoreAgreement(sheets, [grades, *asked.values()], scorer, options, baselines)
    systems = figures.accuracies(grades, correct_from)
    lost = [
        LeftOut(id=case if len(opened) == 1 else f"{case} ({system.name})", reason="not scored")
        for system in systems
        for case in system.failed
    ]
    agreement = agreements.measured(grades, lost)
    questions = {
        name: GradedQuestion(
            scale=given.scale, systems=figures.ratings(given), agreement=agreements.measured(given, [], name)
        )
        for name, given in asked.items()
    }
    notes = (*sheets.notes, *figures.notes, *agreements.notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return GradedRuns(systems=systems, agreement=agreement, questions=questions, notes=notes)
