"""Labels in tables: beside their pairs, or in files of their own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.eval.agreement.labels import AGREED, Written
from expert_router.eval.pairs import CASE_ID, ID, unique_ids
from expert_router.files.tables import Column, Row, Table, heading_key, read_table, renamed

LabelFiles = str | Path | Sequence[str | Path]

_WHO = "rater|grader|annotator|reviewer|clinician"
_RATERS = re.compile(
    rf"(?:{_WHO}|label|grade|rating)(?:\d+|[a-e])"
    r"|^rater(?!(?:id|name)$|.*(?:comment|note|count|time|date)s?\d*$).+"
)
_LABEL = Column(
    "label",
    (
        *("label", "grade", "rating", "human_score", "labels", "human_label", "human_rating", "judgement"),
        *("judgment", "clinician_label", "clinician_score", "clinician_rating", "clinician_grade"),
    ),
    required=True,
    family=_RATERS,
)
_RATER = Column("rater", (*_WHO.split("|"), "rater_id", "rater_name"))


def is_label_key(key: str) -> bool:
    """Whether a key of `columns=` concerns the labels rather than the pairs."""
    return key == "label" or key.startswith("rater")


def label_columns(headings: Mapping[str, str]) -> list[Column]:
    """The columns of labels: the usual ones, or those that the user named as `label` and `rater_*`."""
    named = {key: heading for key, heading in headings.items() if is_label_key(key)}
    raters = [
        Column(key, (heading,), required=True)
        for key, heading in named.items()
        if key not in ("label", "rater")
    ]
    usual = renamed([_LABEL, _RATER], {key: named[key] for key in ("label", "rater") if key in named})
    if raters and "label" not in named:
        return [usual[1], *raters]
    return [*usual, *raters]


def labels_beside(table: Table, ids: Sequence[str]) -> Written:
    """The labels of a table that has a row for each of these ids."""
    raters = _rater_headings(table)
    return {
        name: {rater: _cell(row, heading) for rater, heading in raters.items()}
        for name, row in zip(ids, table.rows, strict=True)
    }


def read_label_tables(
    files: LabelFiles,
    headings: Mapping[str, str],
    *,
    worksheet: str | None = None,
    encoding: str | None = None,
    id_names: Sequence[str] = (),
) -> list[Table]:
    """Read each file of labels. `id_names` are further headings of its ids; the first is preferred."""
    paths = [Path(file).expanduser() for file in ([files] if isinstance(files, str | Path) else files)]
    if not paths:
        raise InputError("No file of labels was given.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("The same file of labels is given twice, which would count its rater twice.")
    own = [headings["id"]] if "id" in headings else []
    ids = replace(
        ID,
        names=(*own, *id_names, *ID.names),
        required=True,
        family=re.compile("|".join(map(heading_key, CASE_ID.names))),
    )
    return [
        read_table(path, [ids, CASE_ID, *label_columns(headings)], worksheet=worksheet, encoding=encoding)
        for path in paths
    ]


def key_of_ids(table: Table) -> str:
    """The column of a table of labels that its ids are in."""
    return "id" if "id" in table.found else "case_id"


def labels_in(tables: Sequence[Table]) -> Written:
    """The labels of all the tables. Among several tables, each is a rater named after its file."""
    written: Written = {}
    for table in tables:
        for name, cells in _labels_of(table).items():
            if len(tables) > 1:
                cells = {f"{table.source} {rater}".strip(): cell for rater, cell in cells.items()}
            written.setdefault(name, {}).update(cells)
    return written


def _labels_of(table: Table) -> Written:
    key = key_of_ids(table)
    if "rater" not in table.found or "label" not in table.found:
        return labels_beside(table, unique_ids(table, key))
    rows_by_rater: dict[str, list[Row]] = {}
    for row in table.rows:
        rows_by_rater.setdefault(table.text(row, "rater") or "unnamed", []).append(row)
    written: Written = {}
    for rater, rows in rows_by_rater.items():
        for name, row in zip(unique_ids(replace(table, rows=tuple(rows)), key), rows, strict=True):
            written.setdefault(name, {})[rater] = _cell(row, table.found["label"])
    return written


def _rater_headings(table: Table) -> dict[str, str]:
    named = [heading for key, heading in table.found.items() if key.startswith("rater") and key != "rater"]
    usual = _LABEL.family_in(heading for heading in table.headings if heading not in table.found.values())
    agreed = {AGREED: table.found["label"]} if "label" in table.found else {}
    return agreed | {heading: heading for heading in named or usual}


def _cell(row: Row, heading: str) -> tuple[str, str]:
    return f"{row.where}, column {heading!r}", row.text(heading)
