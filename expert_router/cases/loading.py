"""From a data set's name, a path or Python values to the cases that were asked for."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from expert_router.cases.datasets.mac import read_mac
from expert_router.cases.datasets.medqa import read_medqa
from expert_router.cases.datasets.nejm import read_nejm
from expert_router.cases.datasets.oncorounds import read_oncorounds
from expert_router.cases.datasets.usmle import read_usmle
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions, StageHeadings
from expert_router.cases.readers.outcome_doubts import doubt_evidence
from expert_router.cases.readers.paths import FILE_READERS, read_folder
from expert_router.cases.readers.records import read_record_file, read_values
from expert_router.cases.selection import Selection
from expert_router.core.case import Case, Split
from expert_router.core.errors import InputError

CaseSource = str | os.PathLike[str] | Iterable[Any]

DATA_SETS: dict[str, Callable[[], list[Case]]] = {
    # Model-written, and reviewed by no clinician: they show how the package works, and measure nothing.
    "examples": lambda: read_record_file(Path(__file__).with_name("examples.jsonl"), ReadOptions()).cases,
    "mac": read_mac,
    "nejm": read_nejm,
    "medqa": read_medqa,
    "oncorounds": read_oncorounds,
    "usmle": read_usmle,
}
# The readers below build on this package, so they are named here and imported when they are needed.
# They stage only the cases that are selected. Those of databases give None for a folder of another kind.
LARGE_DATA_SETS = {"physionet2012": "expert_router.ehr.icu.physionet:read_physionet"}
DATABASE_READERS = (
    "expert_router.ehr.icu.mimic:read_stays",
    "expert_router.ehr.admissions:read_database",
)
DATA_SET_NAMES = (*DATA_SETS, *LARGE_DATA_SETS)


def is_data_set(source: object) -> bool:
    return isinstance(source, str) and source.lower() in DATA_SET_NAMES


def load_cases(
    source: CaseSource,
    *,
    split: Split | None = None,
    limit: int | None = None,
    columns: Mapping[str, str] | None = None,
    stages: StageHeadings | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    ids: Iterable[str | int] | None = None,
    task: str | None = None,
) -> list[Case]:
    """Read cases, in their order. A warning names every column or heading that was left out.

    What stands under a heading such as "Diagnosis", "Impression" or "Plan" is never evidence. Only English
    headings are known, and a case that lists its own `stages` is taken as written, so look at
    `check_cases` before a run.

    Args:
        source: A data set's name: "examples", "mac", "nejm", "medqa", "oncorounds", "usmle" or
            "physionet2012". Or a table (CSV, TSV, xlsx) with a row for each case or each piece of evidence;
            a JSON, JSON Lines or YAML file of cases, rows or Phenopackets; a note (text, Markdown, Word,
            PDF); a folder of notes, of JSON and YAML files or of MIMIC-IV tables, without its subfolders.
            Or a dict, a list of dicts or a data frame. Read a frame with `dtype=str` to keep ids like 007.
        split: Keep only "dev" or "test". Cases that name no split alternate, starting with "dev".
        limit: Keep only the first so many, after the split is taken.
        columns: Headings that are not the usual ones, as in `{"id": "Record", "reference": "Verdict"}`.
            The keys are id, patient, reference, split, flags, source, article, text and image; stage and
            modality where a row is a piece of evidence; and, with a task, outcome and question.
            `{"outcome": "not Survived"}` says that a yes means that the outcome did not happen.
        stages: The headings of the evidence in order of arrival: `["Visit", "Labs"]`, or
            `{"history": ["CC", "HPI"], "tests": "Labs"}`. Nothing else is then evidence.
            `{"tests+": ["CRP", "Hb"]}` instead adds to the usual headings.
        worksheet: Which sheet of a workbook, where several hold cases.
        encoding: That of a text file which is not Unicode or Windows-1252, such as "gbk".
        ids: Keep only these cases, such as another run's `wrong_ids`. They stay in the source's order.
        task: An outcome to predict, such as "mortality". A table's column of that name holds the answers,
            and MIMIC-IV tables give their intensive-care stays in place of their admissions.

    Raises:
        InputError: The source cannot be read, or the selection is empty.
    """
    options = ReadOptions.checked(columns, stages, worksheet, encoding, task)
    loaded = read_selection(source, options, split, limit, ids)
    for _, sentence, _ in loaded.doubts():
        warnings.warn(f"{_source_name(source)}: {sentence}", stacklevel=2)
    return loaded.cases


def read_selection(
    source: CaseSource,
    options: ReadOptions,
    split: Split | None,
    limit: int | None,
    ids: Iterable[str | int] | None = None,
) -> LoadedCases:
    selection = Selection.checked(_source_name(source), split, limit, ids)
    loaded = _read(source, options, selection)
    loaded.refuse_repeated_ids()
    loaded.every_case = [_with_split(case, position) for position, case in enumerate(loaded.cases)]
    chosen = set(selection.chosen({case.id: case.split for case in loaded.every_case}))
    loaded.cases = [case for case in loaded.every_case if case.id in chosen]
    if options.outcome:
        doubt_evidence(loaded, options.outcome_names)
    return loaded


def _source_name(source: CaseSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"the {type(source).__name__}"


def _read(source: CaseSource, options: ReadOptions, selection: Selection) -> LoadedCases:
    if isinstance(source, str) and source.lower() in DATA_SETS:
        options.refuse_unless(source="a data set")
        return LoadedCases("a data set", DATA_SETS[source.lower()]())
    if isinstance(source, str) and source.lower() in LARGE_DATA_SETS:
        options.refuse_unless(source="a data set")
        return LoadedCases("a data set", resolve_name(LARGE_DATA_SETS[source.lower()])(selection))
    if isinstance(source, str | os.PathLike):
        return _read_path(os.fspath(source), options, selection)
    if isinstance(source, Iterable) and not isinstance(source, bytes) and not hasattr(source, "read"):
        return read_values(_source_name(source), source, options)
    raise InputError(
        "Cases come from a data set's name or a path, or from dicts or a data frame, "
        f"not from a {type(source).__name__}."
    )


def _read_path(name: str, options: ReadOptions, selection: Selection) -> LoadedCases:
    path = Path(name).expanduser()
    # Unlike Path.is_dir, this does not fail on a long text given in place of a path.
    if name and os.path.isdir(path):  # noqa: PTH112
        databases = (resolve_name(reader)(path, options, selection) for reader in DATABASE_READERS)
        return next(filter(None, databases), None) or read_folder(path, options)
    if reader := FILE_READERS.get(path.suffix.lower()):
        return reader(path, options)
    problem = "is not a kind of case file that can be read" if path.suffix else "is no data set or case file"
    raise InputError(
        f"{name!r:.300} {problem}. Name a data set ({', '.join(DATA_SET_NAMES)}), a folder, "
        f"or a file that ends in {', '.join(FILE_READERS)}."
    )


def _with_split(case: Case, position: int) -> Case:
    return case if case.split else case.model_copy(update={"split": "test" if position % 2 else "dev"})
