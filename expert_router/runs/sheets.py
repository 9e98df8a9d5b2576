"""Clinicians' grades of a run on a blinded sheet, and the scores that they are set against."""

import hashlib
import json
import random
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from expert_router.cases.readers.alternatives import ALTERNATIVES
from expert_router.core.case import accepted_names
from expert_router.core.errors import InputError
from expert_router.core.results import OK, Result
from expert_router.eval.agreement import label_files, study
from expert_router.eval.agreement.accuracy import Grading, verified_accuracy
from expert_router.eval.agreement.from_files import scored_items
from expert_router.eval.agreement.labels import CANNOT_JUDGE, VERDICTS, Written, read_labels
from expert_router.eval.agreement.results import LeftOut
from expert_router.eval.pairs import Pair
from expert_router.eval.scoring import Score, Scorer
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.eval.statistics import RESAMPLES
from expert_router.files.tables import Column, Table, heading_key, listed
from expert_router.files.tables.writing import XLSX_CELL_CHARACTERS, Layout, write_table
from expert_router.runs.run import Run, opened_run

_CODE = "code"
# No digits and no vowels, so that a spreadsheet cannot take a code for a number, a date or a word.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LENGTH = 12
_CHOICES = (*reversed(VERDICTS), CANNOT_JUDGE)
_WIDTHS = {
    _CODE: 17,
    "reference": 28,
    "diagnosis": 28,
    "conclusion": 55,
    "grade": 14,
    "comment": 25,
    "evidence": 100,
}
_LAYOUT = Layout(
    title="Grades",
    widths=_WIDTHS,
    choices={"grade": _CHOICES},
    instructions=(
        "Each row of the worksheet Grades is one system's answer to one case. The rows are in random order.",
        "Compare the diagnosis and the conclusion with the reference, and choose a grade. "
        "Where the reference is "
        f"empty, judge from the evidence. {ALTERNATIVES} separates references that are all accepted.",
        "correct: it names the same condition, in any wording.",
        "partly: it is close but incomplete, such as the right family of disease, or one of two diagnoses.",
        "wrong: it names another condition, or none.",
        f"{CANNOT_JUDGE}: the row is set aside, as an empty grade is.",
        "The comment is optional. You may sort and filter whole rows, but do not change the column code.",
        "Work alone, in your own copy, and save it as xlsx or CSV.",
    ),
)


def score_run(run: Run | str | Path, *, scorer: Scorer | None = None) -> dict[str, Score]:
    """ClinFEScore of each conclusion by case id; "not scored" where a case failed or has no reference."""
    results = _opened(run).results
    scorer = scorer or shared_scorer()
    pairs = _pairs(results)
    scores = scorer.score_all([(pair.prediction, pair.reference) for pair in pairs])
    unscored = Score(precision=None, recall=None, f1=None, verdict="not scored", signature=scorer.signature)
    by_id = {pair.id: score for pair, score in zip(pairs, scores, strict=True)}
    return {
        result.case_id: by_id.get(result.case_id) or unscored.model_copy(update={"note": _why_not(result)})
        for result in results
    }


def export_sheet(run: Run | str | Path, path: str | Path, *, seed: int = 0) -> int:
    """Write a run's answers as a shuffled, blinded sheet to grade, and return its number of rows.

    Args:
        run: A run, or its folder.
        path: A new `.xlsx`, `.csv` or `.tsv` file.
        seed: Decides the order of the rows. Sheets of one run read back alike whatever their seeds.

    Raises:
        InputError: The file exists, or no case has an answer.
    """
    opened, file = _opened(run), Path(path).expanduser()
    if file.exists():
        raise InputError(f"{file} exists, and may hold someone's grades. Choose another name.")
    coded = sorted(_by_code(opened).items())
    if not coded:
        raise InputError(f"{opened.path} has no answer to grade: none of its cases succeeded.")
    random.Random(seed).shuffle(coded)
    write_table(file, list(_WIDTHS), [_row(code, result) for code, result in coded], _LAYOUT)
    if failed := _failed(opened):
        warnings.warn(
            f"Not on the sheet, and counted as not correct, because they failed: {listed(failed)}.",
            stacklevel=2,
        )
    return len(coded)


def correlate_run(
    run: Run | str | Path,
    labels: label_files.LabelFiles,
    *,
    scorer: Scorer | None = None,
    measure: study.Measure = "f1",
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

    Args:
        run: A run, or its folder.
        labels: Sheets from `export_sheet`, one for each grader, or tables of case ids and labels.
        scorer: ClinFEScore with other settings than the default.
        measure: Which of its figures to correlate.
        order: Word labels from lowest to highest, if they are not on a well-known scale.
        correct_from: The lowest grade that counts as correct, if that is not `correct`, `yes` or 1.
        baselines: Whether to test ClinFEScore against token F1, ROUGE-L and cosine.
        columns: Headings that are not the usual ones, as in `{"label": "Dr Okafor"}`.
        worksheet: Which sheet of a workbook, where several have the columns.
        encoding: That of a text file which is not Unicode or Windows-1252, such as "gbk".
        seed: The seed of the bootstrap.
        resamples: How many resamples it draws.

    Raises:
        InputError: A sheet is unreadable, has no grade, or belongs to another run.
    """
    settings = study.AgreementOptions(measure, seed, resamples)
    opened, headings = _opened(run), columns or {}
    if unknown := [key for key in headings if key != "id" and not label_files.is_label_key(key)]:
        raise InputError(
            f"Cannot name a column for {listed(unknown)}. For a run the choices are 'id', "
            "'label' and 'rater_...'."
        )
    tables = label_files.read_label_tables(
        labels, headings, worksheet=worksheet, encoding=encoding, id_names=(_CODE,)
    )
    failed = _failed(opened)
    written = {name: cells for name, cells in _by_case(tables, opened).items() if name not in failed}
    numbers = read_labels(written, order)
    answered = [result.case_id for result in opened.results if result.status == OK]
    graded, left_out = study.join(answered, numbers)
    if not graded:
        raise InputError(
            f"No answer is graded in {listed(table.source for table in tables)}. Was the sheet saved?"
        )
    grading = verified_accuracy(answered, failed, numbers, correct_from)

    pairs = [pair for pair in _pairs(opened.results) if numbers.votes(pair.id)]
    comparable = {pair.id for pair in pairs}
    left_out += [LeftOut(id=name, reason="no reference") for name in graded if name not in comparable]
    left_out += [LeftOut(id=name, reason="not scored") for name in failed]
    try:
        study.require_variation("labels", [numbers.value(pair.id) for pair in pairs], left_out, numbers.scale)
        scorer = scorer or shared_scorer()
        items = scored_items(pairs, numbers, scorer, measure, baselines=baselines, compared={})
        agreement = study.measure_agreement(items, numbers, left_out, settings, scorer.signature)
    except study.NoCorrelationError as error:
        warnings.warn(str(error), stacklevel=2)
        return grading.model_copy(update={"notes": (*grading.notes, str(error))})
    return grading.model_copy(update={"agreement": agreement})


def _opened(run: Run | str | Path) -> Run:
    opened = opened_run(run)
    if len(opened.results) < opened.info.case_count:
        warnings.warn(
            f"{opened.path} is unfinished: only {len(opened.results):,} of its {opened.info.case_count:,} "
            "cases have a result, and the rest are not counted.",
            stacklevel=3,
        )
    return opened


def _why_not(result: Result) -> str:
    return "The case has no reference." if result.status == OK else f"The case failed: {result.status}"


def _failed(run: Run) -> list[str]:
    return [result.case_id for result in run.results if result.status != OK]


def _pairs(results: Sequence[Result]) -> list[Pair]:
    return [
        Pair(id=result.case_id, prediction=result.conclusion, reference=result.reference)
        for result in results
        if result.status == OK and result.reference
    ]


def _by_code(run: Run) -> dict[str, Result]:
    """A code hashes the settings and one answer, so a sheet outlives a resumed run but fits no other."""
    # Only what run.json holds: a setting added in a later version must not change the codes.
    settings = run.info.settings.model_dump(mode="json", exclude_unset=True)
    coded = {}
    for result in run.results:
        if result.status == OK:
            answer = json.dumps(
                [settings, result.case_id, result.reference, result.diagnosis, result.conclusion],
                sort_keys=True,
            )
            digest = hashlib.sha256(answer.encode()).digest()[:_CODE_LENGTH]
            coded["".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in digest)] = result
    return coded


def _row(code: str, result: Result) -> list[str]:
    evidence = "\n".join(
        f"{item.modality}: {item.text}" for stage in result.stages for item in stage.evidence if item.text
    )
    accepted = f" {ALTERNATIVES} ".join(accepted_names(result.reference))
    texts = (code, accepted, result.diagnosis, result.conclusion, "", "", evidence)
    # Excel splits a longer cell of a CSV file into new rows. The margin is for escapes.
    most = XLSX_CELL_CHARACTERS - 2000
    return [text if len(text) <= most else f"{text[:most]} [cut short]" for text in texts]


def _by_case(tables: Sequence[Table], run: Run) -> Written:
    """The labels under case ids, whether a table has those or a sheet's codes."""
    coded = _by_code(run)
    for table in tables:
        if heading_key(table.found[label_files.key_of_ids(table)]) == _CODE:
            _check_sheet(table, coded, run)
    written: Written = {}
    for name, cells in label_files.labels_in(tables).items():
        written.setdefault(coded[name].case_id if name in coded else name, {}).update(cells)
    return written


def _check_sheet(table: Table, coded: Mapping[str, Result], run: Run) -> None:
    known = {"", *coded}
    if strangers := [row for row in table.rows if table.text(row, "id") not in known]:
        raise InputError(
            f"{strangers[0].where}: the code {table.text(strangers[0], 'id')!r} is not one of {run.path} "
            f"({len(strangers)} of {len(table.rows)} codes are not). The sheet was made from another run, "
            "the run's answers have changed since, or the code was edited."
        )
    shown = next(iter(Column("diagnosis", ("diagnosis",)).named_in(table.headings)), "")
    diagnoses = {result.diagnosis for result in coded.values()}
    for row in table.rows:
        result, diagnosis = coded.get(table.text(row, "id")), row.cells.get(shown)
        if result and diagnosis and diagnosis != result.diagnosis and diagnosis in diagnoses:
            raise InputError(
                f"{row.where}: the diagnosis belongs to another row's code, so some columns were sorted "
                "without the others. Undo that sort, or go back to an earlier copy."
            )
