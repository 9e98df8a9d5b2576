"""Which column of a table of cases is which."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from expert_router.cases.readers.answers import (
    REFERENCE_NAMES,
    conclusion_heading_rank,
    looks_like_answer,
)
from expert_router.cases.readers.cells import filled_cells
from expert_router.cases.readers.export_headings import export_section
from expert_router.cases.readers.finding_columns import (
    BESIDE_A_VALUE,
    NAMES,
    UNITS,
    VALUES,
    in_laboratory_terms,
)
from expert_router.cases.readers.headings import first_of, refuse_several, words_of
from expert_router.cases.readers.layouts import KnownLayout
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.other_columns import flags_to_read
from expert_router.cases.readers.outcome_headings import is_late
from expert_router.cases.readers.sections import DEMOGRAPHICS, Section, added_section, as_label, section_of
from expert_router.core.articles import names_article
from expert_router.core.case import QUESTION
from expert_router.core.errors import InputError
from expert_router.files.tables import Column, Table, heading_key, listed

# For each key, groups of usual headings. An earlier group wins; two of one group need the user's choice.
_USUAL: dict[str, Sequence[str]] = {
    "id": (
        "case id",
        "id",
        "case|case number|case no|case nr",
        "encounter id|admission id|hadm id|visit id|note id",
        "patient id|subject id|study id|record id|participant id",
        "uid|identifier|mrn|patient|record|number|no|nr|#",
    ),
    "reference": REFERENCE_NAMES,
    "split": ("split",),
    "flags": ("flags",),
    "source": ("source",),
    "stage": ("stage", "stage name", "stage number|stage no|stage id|step|phase|round|timepoint|visit|day"),
    "modality": ("modality", "evidence type", "type|kind|category|section", "note type|document type"),
    "text": (
        "text",
        "evidence|evidence text|content",
        "finding|findings|observation|result|value",
        "note|notes|clinical note|note text|description|narrative|report|summary|input",
        "transcription",
    ),
    "image": ("image|images|image url|image path|image file|picture|photo",),
}
_RANKS = {
    key: {heading_key(name): rank for rank, names in enumerate(groups) for name in names.split("|")}
    for key, groups in _USUAL.items()
}
_TIMES = (
    "datetime|dateandtime|timestamp|charttime|collected|collectiondate|sampledate|resultdate|visitdate"
    "|collecteddate|notedate|chartdate|servicedate|date|time"
)
_PATIENTS = (
    "patientid|subjectid|participantid|mrn|medicalrecordnumber|hospitalnumber|hospitalno|nhsnumber|nhsno"
    "|patientnumber|patientno|patient"
)
_CLOCK = re.compile(r"(?:^|[ T])\d\d?:\d\d.*")
_LONE_HEADINGS = {"text", "vignette", "history", "presentation", "note", "evidence", "question"}
_PLAIN_TEXT = Section("", "text")


@dataclass(frozen=True)
class _AnyCaseColumn(Column):
    """No one column is in every table of cases, so the header is the first row that has some."""

    named: frozenset[str] = frozenset()

    def named_in(self, headings: Iterable[str]) -> list[str]:
        return []

    def family_in(self, headings: Iterable[str]) -> list[str]:
        filled = [heading for heading in headings if heading]
        if len(filled) == 1:
            # A title above the header is a lone cell too.
            return [name for name in filled if heading_key(name) in {*_LONE_HEADINGS, *self.named, "stages"}]
        return [name for name in filled if heading_key(name) in self.named or is_usual(name)]


def case_header(options: ReadOptions) -> list[Column]:
    """What to ask the table reader for."""
    names = ("history", "examination", "tests", "stage 1", "text")
    named = frozenset(map(heading_key, options.headings))
    return [_AnyCaseColumn("evidence", names, required=True, option="--stage HEADING", named=named)]


def is_usual(heading: str) -> bool:
    section, key = section_of(heading), heading_key(heading)
    is_field = key == "stages" or any(key in _RANKS[field] for field in ("id", "reference", "text"))
    return is_field or bool(section and section.is_usual)


def usual_heading(key: str, headings: Iterable[str], where: str) -> str | None:
    """The heading that stands for a key such as `id` or `reference`, if there is one."""
    ranks = {name: _RANKS[key][heading_key(name)] for name in headings if heading_key(name) in _RANKS[key]}
    best = [heading for heading, rank in ranks.items() if rank == min(ranks.values())]
    refuse_several(best, key, where)
    return best[0] if best else None


def named_headings(named: Iterable[str], headings: Sequence[str], source: str) -> dict[str, str]:
    """Each heading that the user named, as the source spells it."""
    spellings = {heading_key(heading): heading for heading in headings}
    found: dict[str, str] = {}
    for name in named:
        if heading_key(name) not in spellings:
            raise InputError(f"{source} has no column {name!r}. It has {listed(headings, 30)}.")
        if spellings[heading_key(name)] in found.values():
            raise InputError(f"{source}: the column {name!r} is named twice, and can be only one thing.")
        found[name] = spellings[heading_key(name)]
    return found


@dataclass(frozen=True)
class CaseColumns:
    """The part that each column plays."""

    fields: Mapping[str, str]
    """The heading for each of the `COLUMN_KEYS` that the table has, for a text's `value` and `unit`,
    for what stands `BESIDE_A_VALUE`, and for a date's `time`."""
    evidence: Mapping[str, Section]
    """The columns of evidence, in order of arrival."""
    row_is_evidence: bool
    """Whether a row is a piece of evidence rather than a case."""
    images: str | None = None
    """The column of evidence that is there to name images."""
    conclusion: str | None = None
    """Where no column is the reference, one such as 'MDT decision' that most likely names it."""
    withheld: tuple[str, ...] = ()
    """Columns that give the answer away in this layout, though their headings do not show it."""
    article: str | None = None
    """The column that names the report that a case was taken from. It may be the id or metadata too."""
    patient: str | None = None
    """The column that is the same for all of one patient's cases. It may be metadata too."""


def case_columns(table: Table, options: ReadOptions, layout: KnownLayout | None) -> CaseColumns:
    spellings = {heading_key(name): name for name in table.headings}
    for name in options.headings:
        spellings.pop(heading_key(name), None)

    def own(names: Iterable[str]) -> dict[str, str]:
        return {name: spellings[heading_key(name)] for name in names if heading_key(name) in spellings}

    layout = layout or KnownLayout("", ())
    withheld = tuple(own(layout.withheld).values())
    evidence = {
        heading: section
        for name, heading in own(layout.evidence).items()
        if (section := section_of(layout.evidence[name]))
    }
    usual = {key: own([name])[name] for key, name in layout.fields.items() if own([name])}
    columns = _columns(table, options, usual, evidence, withheld)
    columns = replace(columns, article=_article_column(table, columns, own([layout.article, "article"])))
    columns = replace(columns, patient=columns.fields.get("patient") or _patient_column(table, columns))
    if "reference" in columns.fields:
        return replace(columns, withheld=withheld)
    # An 'Outcome' by itself is most often whether the patient lived.
    ranks = {
        name: rank
        for name in spellings.values()
        if (rank := conclusion_heading_rank(name)) is not None and not words_of(name).startswith("outcome")
    }
    return replace(columns, withheld=withheld, conclusion=min(ranks, key=ranks.__getitem__, default=None))


def _patient_column(table: Table, columns: CaseColumns) -> str | None:
    free = [name for name in table.headings if name not in (*columns.fields.values(), *columns.evidence)]
    return first_of(_PATIENTS, free)


def _article_column(table: Table, columns: CaseColumns, usual: Mapping[str, str]) -> str | None:
    """Unless the user named it, its cells must show it: an 'article' may also be a title or a text."""
    fitting = (
        name for name in usual.values() if all(map(names_article, filled_cells(table.rows, name) or [""]))
    )
    return columns.fields.get("article") or next(fitting, None)


def _columns(
    table: Table,
    options: ReadOptions,
    known_fields: Mapping[str, str],
    known_evidence: Mapping[str, Section],
    withheld: Sequence[str],
) -> CaseColumns:
    spelt = named_headings(options.headings, table.headings, table.source)
    fields = {key: spelt[name] for key, name in options.columns.items()}
    if "reference" in known_fields:
        fields.setdefault("reference", known_fields["reference"])
    taken = {*spelt.values(), *known_fields.values(), *known_evidence, *withheld}

    def free() -> list[str]:
        return [name for name in table.headings if name not in taken and name not in fields.values()]

    def with_tests(sections: Mapping[str, Section]) -> dict[str, Section]:
        unknown = (name for name in free() if name not in sections)
        tests = {n: test for n in unknown if (test := export_section(n, filled_cells(table.rows, n)))}
        return _sorted({**sections, **tests})

    def find(*keys: str) -> None:
        for key in keys:
            if key not in fields and (heading := usual_heading(key, free(), table.source)):
                fields[key] = heading

    if not options.stages:
        fields = in_laboratory_terms(table, free()) | fields
    find("id", "reference", "split", "flags", "source")
    if "id" in known_fields and not _repeats(table, known_fields["id"]):
        fields.setdefault("id", known_fields["id"])
    if options.stages:
        if clash := fields.keys() & {"stage", "modality", "text"}:
            raise InputError(f"--stage is for a row a case, so --column cannot name {listed(sorted(clash))}.")
        find("image")
        staged = {
            spelt[name]: _named_section(stage, name, is_alone=len(names) == 1)
            for stage, names in options.stages.items()
            for name in names
        }
        if images := fields.pop("image", None):
            staged[images] = Section(list(options.stages)[-1], "imaging")
        return CaseColumns(fields, staged, row_is_evidence=False, images=images)

    find("image")
    usual = {name: section for name in free() if (section := section_of(name))} | dict(known_evidence)
    usual |= {spelt[name]: added_section(stage, spelt[name]) for name, stage in options.added.items()}
    sections = _sorted(usual)
    added = {spelt[name] for name in options.added}
    if parts := _parts_of_a_finding(table, fields, free(), sections, added):
        fields |= parts
    is_of_visits = "stage" in fields and "id" in fields and bool(_findings(with_tests(sections)))
    if parts or is_of_visits or _has_row_for_each_piece(table, fields, free(), sections):
        find("text", "stage", "modality")
        when = None if "stage" in fields else time_column(table, free())
        if when and ("modality" not in fields or _spans_days(table, fields["id"], when)):
            fields["stage"] = when
        dated = heading_key(fields.get("stage", ""))
        if "date" in dated and (time := first_of(f"time|{dated.replace('date', 'time')}", free())):
            fields["time"] = time
        others = {name: section for name, section in sections.items() if name not in fields.values()}
        return CaseColumns(fields, with_tests(others), row_is_evidence=True)

    fields.pop("range", None)
    if not _findings(sections) or any(_RANKS["text"].get(heading_key(name), 9) < 2 for name in free()):
        find("text")
    if images := fields.pop("image", None):
        sections[images] = added_section("imaging", "")
    sections = with_tests(sections)
    if "text" in fields:
        sections = {fields.pop("text"): _PLAIN_TEXT} | sections
    if not sections:
        early = (name for name in free() if not (options.outcome and is_late(name)))
        offer = flags_to_read({n: filled_cells(table.rows, n) for n in early if not looks_like_answer(n)})
        raise InputError(
            f"{table.source} has no column that is known to hold evidence, such as 'history', 'tests' or "
            f"'text'. It has {listed(table.headings, 30)}. Name each stage's column with --stage HEADING."
            + (f" To read those that look clinical, add: {offer}" if offer else "")
        )
    return CaseColumns(fields, _in_stages(sections), row_is_evidence=False, images=images)


def _sorted(sections: Mapping[str, Section]) -> dict[str, Section]:
    return dict(sorted(sections.items(), key=lambda item: (item[1].order, heading_key(item[0]))))


def time_column(table: Table, free: Sequence[str]) -> str | None:
    """One that dates every row, and so can stand for its stage."""
    spellings = {heading_key(name): name for name in free}
    named = (spellings[key] for key in _TIMES.split("|") if key in spellings)
    return next((name for name in named if len(filled_cells(table.rows, name)) == len(table.rows)), None)


def _spans_days(table: Table, id_heading: str, when: str) -> bool:
    days = {(row.text(id_heading), _CLOCK.sub("", row.text(when))) for row in table.rows}
    return len(days) > len({case_id for case_id, _ in days})


def _named_section(stage: str, heading: str, *, is_alone: bool) -> Section:
    unknown = Section(stage, "text", "" if is_alone else as_label(heading))
    return replace(section_of(heading) or unknown, stage=stage)


def _findings(sections: Mapping[str, Section]) -> list[str]:
    return [name for name, section in sections.items() if section.modality not in (DEMOGRAPHICS, QUESTION)]


def _repeats(table: Table, heading: str) -> bool:
    return len({row.text(heading) for row in table.rows}) < len(table.rows)


def _parts_of_a_finding(
    table: Table,
    fields: Mapping[str, str],
    free: Sequence[str],
    sections: Mapping[str, Section],
    added: Collection[str],
) -> dict[str, str]:
    """The columns of a finding's name, value and unit, where a row holds one finding."""
    headings = [name for name in (*free, fields.get("text")) if name]
    value, unit = first_of(VALUES, headings), first_of(UNITS, headings)
    name = fields["text"] if fields.get("text", value) != value else first_of(NAMES, headings)
    if "id" not in fields or not value or not (name or unit):
        return {}
    ids_repeat = _repeats(table, fields["id"])
    is_staged = any(heading_key(name) in _RANKS[key] for name in free for key in ("stage", "modality"))
    is_alone = set(_findings(sections)) <= {name, value, *(added if ids_repeat else ())}
    if not (is_alone or (ids_repeat and is_staged) or fields.keys() & {"stage", "modality"}):
        return {}
    beside = {key: first_of(keys, free) for key, keys in BESIDE_A_VALUE.items() if key not in fields}
    parts = {"text": name or value, "value": name and value, "unit": unit, **beside}
    return {key: heading for key, heading in parts.items() if heading}


def _has_row_for_each_piece(
    table: Table, fields: Mapping[str, str], free: Sequence[str], sections: Mapping[str, Section]
) -> bool:
    def fitting(*keys: str) -> set[str]:
        named = {fields[key] for key in keys if key in fields}
        return named or {name for name in free for key in keys if heading_key(name) in _RANKS[key]}

    if fields.keys() & {"stage", "modality"}:
        if not fitting("text") or "id" not in fields:
            raise InputError(
                f"{table.source}: with a row for each piece of evidence, the table needs an id and a text. "
                'Name them with --column "id=HEADING" --column "text=HEADING".'
            )
        return True
    if not (fitting("text") and "id" in fields):
        return False
    ids_repeat = _repeats(table, fields["id"])
    only_text = set(_findings(sections)) <= fitting("text")
    if not fitting("stage", "modality"):
        return ids_repeat and only_text and bool(time_column(table, free))
    # Beside columns of history and tests, a 'stage' is more likely a tumour's.
    return ids_repeat or (only_text and any(heading_key(name) in ("stage", "modality") for name in free))


def _in_stages(sections: Mapping[str, Section]) -> dict[str, Section]:
    """Age, sex, plain text and the question make no stage of their own."""
    own = [sections[name].stage for name in _findings(sections) if sections[name].stage]
    if not own:
        # With nothing else, as in examination sets, the question holds the whole case.
        has_text = _PLAIN_TEXT in sections.values()
        return {
            name: replace(section, stage="stage 1")
            if has_text or section.modality != QUESTION
            else Section("stage 1", "text")
            for name, section in sections.items()
        }
    first = "history" if _PLAIN_TEXT in sections.values() else own[0]
    joined = {"": first, QUESTION: own[-1]}

    def stage_of(section: Section) -> str:
        is_age_or_sex = section.modality == DEMOGRAPHICS and section.stage == "history"
        return first if is_age_or_sex else joined.get(section.stage, section.stage)

    return {name: replace(section, stage=stage_of(section)) for name, section in sections.items()}
