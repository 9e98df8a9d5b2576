"""What was read from a source and what is doubtful about it, before money is spent on it."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from statistics import median

from pydantic import Field

from expert_router.cases.identifiers import identifiers_in, in_words
from expert_router.cases.loading import CaseSource, read_selection
from expert_router.cases.readers.alternatives import written_reference
from expert_router.cases.readers.answers import looks_like_answer, reference_heading_rank
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_headings import unmarked_line
from expert_router.cases.readers.options import ReadOptions, StageHeadings
from expert_router.cases.readers.sections import DEMOGRAPHICS
from expert_router.cases.readers.validation import URL
from expert_router.cases.references import is_meaningless
from expert_router.core.case import (
    QUESTION,
    USUAL_QUESTIONS,
    Case,
    Outcome,
    Split,
    accepted_names,
    evidence_of,
)
from expert_router.core.errors import InputError
from expert_router.core.records import Record, with_fields_in_help
from expert_router.files.images import check_image
from expert_router.files.tables import and_more, listed
from expert_router.text.language import seems_foreign

_BYTES_A_TOKEN = 4
_LONG_CASE_TOKENS = 30_000
_MOST_FAULTS, _MOST_LABELS = 5, 20
_MOST_COMPARED = 3000
# The replacement character, and UTF-8 that was once read as Windows-1252.
_GARBLED = re.compile("\ufffd|â€|Ã[\xa1-\xbf]|Â[°µ±]")
_ONTOLOGY = r"HP|MONDO|OMIM|ORPHA|NCIT|LOINC|SNOMED\w*"
_UNLABELLED = re.compile(rf"^(?:No )?(?:{_ONTOLOGY})[:_]C?\d+(?:-\d)?(?:[.:]| \(|$)", re.MULTILINE)
_LAST_WORD = re.compile(r"(?:final|definitive) (?:\w+ )?(?:path|histo|biopsy|report|result|finding|read)")


@with_fields_in_help
class Doubt(Record):
    """Something to look at before a run."""

    kind: str
    """A fixed name for scripts, such as `empty_stage`."""
    message: str
    """The same in words, with the first few ids."""
    case_ids: tuple[str, ...] = ()
    """Every case that it concerns."""


@with_fields_in_help
class CaseCheck(Record):
    """What `expert-router cases` shows. Print it to read it."""

    cases: list[Case] = Field(repr=False)
    """The same as from `load_cases`."""
    form: str
    """The kind of source that it was taken for."""
    read_as: dict[str, str]
    """What each column, heading or key became."""
    tokens: dict[str, int] = Field(repr=False)
    """The size of each case's text by its id, estimated without a tokenizer."""
    doubts: tuple[Doubt, ...]
    """What was left out, and what looks wrong."""

    def __str__(self) -> str:
        width = min(40, max(map(len, self.read_as), default=0))
        sizes = list(self.tokens.values())
        outcomes = _outcome_counts(self.cases)
        with_reference = sum(case.reference is not None for case in self.cases)
        counts = {
            "case" if len(self.cases) == 1 else "cases": len(self.cases),
            **({"with a reference": with_reference} if with_reference or not outcomes else {}),
            **outcomes,
            **Counter(f"with {_stages(len(case.stages))}" for case in self.cases),
            **Counter(f"flagged {flag!r}" for case in self.cases for flag in case.flags),
            f"tokens, roughly: {median(sizes):,.0f} in the median case, {max(sizes):,} at most": sum(sizes),
        }
        references = {written_reference(c.reference): None for c in self.cases if c.reference}
        lines = [
            f"Read as {self.form}.",
            *(f"  {heading:<{width}}  {use}" for heading, use in self.read_as.items()),
            "",
            *(f"{count:>9,} {name}" for name, count in counts.items()),
            "",
            *([f"References: {listed(references, 3)}.", ""] if references else []),
            "Doubts:" if self.doubts else "No doubts.",
            *(f"  {doubt.message}" for doubt in self.doubts),
        ]
        return "\n".join(lines)


def check_cases(
    source: CaseSource,
    *,
    split: Split | None = None,
    limit: int | None = None,
    columns: Mapping[str, str] | None = None,
    stages: StageHeadings | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    task: str | None = None,
) -> CaseCheck:
    """Read cases as `load_cases` does, and say what was read and what is doubtful.

    Print the result to read it. Its doubts stop nothing. They go by English wording, so they can miss an
    answer in the evidence, and the search for identifiers is no de-identification.

    Args:
        source: A data set's name, a file, a folder, dicts or a data frame. `load_cases` lists the forms.
        split: Check only "dev" or "test". Twins are still looked for in the other half.
        limit: Check only the first so many, after the split is taken.
        columns: Headings that are not the usual ones, as in `{"id": "Record", "reference": "Verdict"}`.
        stages: The headings of the evidence in order of arrival, as in `["Visit", "Labs"]`, or those to add
            to the usual ones, as in `{"tests+": ["CRP", "Hb"]}`.
        worksheet: Which sheet of a workbook, where several hold cases.
        encoding: That of a text file which is not Unicode or Windows-1252, such as "gbk".
        task: An outcome to predict, such as "mortality". Its answers are counted, and evidence that could
            give it away is doubted.

    Raises:
        InputError: Whenever `load_cases` would, as for duplicate ids.
    """
    options = ReadOptions.checked(columns, stages, worksheet, encoding, task)
    loaded = read_selection(source, options, split, limit)
    for kind, (finding, applies) in (_checks(loaded.cases) | _outcome_checks(options)).items():
        for case in filter(applies, loaded.cases):
            loaded.doubt(kind, finding, case.id)
    # Summaries of measurements share nearly all their words, whoever the patient is.
    if not all(any("admission" in (item.data or {}) for item in evidence_of(case)) for case in loaded.cases):
        _doubt_twins(loaded)
    loaded.remarks += loaded.cautions + _merged_labels(loaded) + _unusable_images(loaded.cases)
    for case in loaded.cases:
        if kinds := identifiers_in(evidence_of(case)):
            loaded.doubt("identifiers", f"The evidence seems to hold {in_words(kinds)}", case.id)
    return CaseCheck(
        cases=loaded.cases,
        form=loaded.form,
        read_as=loaded.used,
        tokens={case.id: _tokens(case) for case in loaded.cases},
        doubts=tuple(
            Doubt(kind=kind, message=text[0].upper() + text[1:], case_ids=ids)
            for kind, text, ids in loaded.doubts()
        ),
    )


def _checks(cases: Sequence[Case]) -> dict[str, tuple[str, Callable[[Case], object]]]:
    """For each kind of doubt, its words and whether it applies to a case."""
    copies = Counter(case.stages for case in cases)
    return {
        "reference_in_evidence": ("The evidence names the reference", lambda case: case.answer_stage),
        "answer_heading": ("A stage, modality or line is headed like an answer", _has_answer_heading),
        "no_reference": (
            "There is no reference to score against",
            lambda case: case.reference is None and not case.outcomes,
        ),
        "meaningless_reference": (
            "The reference is a letter, a number, a code or a word such as 'unknown', and names no diagnosis",
            lambda case: any(map(is_meaningless, accepted_names(case.reference))),
        ),
        "unlabelled_term": (
            "A finding is an ontology's id without its label",
            lambda case: any(_UNLABELLED.search(item.text) for item in evidence_of(case)),
        ),
        "empty_stage": ("A stage is empty", lambda case: not all(stage.evidence for stage in case.stages)),
        "no_findings": ("There is no evidence but age, sex or a question", _has_no_findings),
        "history_is_late": ("The history comes after other stages", _has_late_history),
        "same_evidence": ("Another case has the same evidence", lambda case: copies[case.stages] > 1),
        "not_english": (
            "The knowledge experts and the default score read only English, and text seems not to be",
            lambda case: any(seems_foreign(item.text) for item in evidence_of(case)),
        ),
        "garbled_text": ("Characters were damaged by a wrong encoding", _is_garbled),
        "missing_image": ("An image file does not exist", _lacks_an_image),
        "long": (
            f"The text is over {_LONG_CASE_TOKENS:,} tokens",
            lambda case: _tokens(case) > _LONG_CASE_TOKENS,
        ),
    }


def _outcome_checks(options: ReadOptions) -> dict[str, tuple[str, Callable[[Case], object]]]:
    if not (name := options.outcome):
        return {}

    def outcome(case: Case) -> Outcome:
        return case.outcomes.get(name, Outcome())

    return {
        "no_reference": (
            f"The outcome {name!r} is not known, so there is nothing to score against",
            lambda case: outcome(case).happened is None,
        ),
        "no_question": (
            f"The outcome {name!r} has no question to ask the panel",
            lambda case: not outcome(case).question and name not in USUAL_QUESTIONS,
        ),
    }


def _outcome_counts(cases: Sequence[Case]) -> dict[str, int]:
    answers: dict[str, Counter[bool | None]] = {}
    for case in cases:
        for name, outcome in case.outcomes.items():
            answers.setdefault(name, Counter())[outcome.happened] += 1
    return {
        f"with the outcome {name!r}: {n[True]:,} happened, {n[None]:,} unknown": n.total()
        for name, n in answers.items()
    }


def _doubt_twins(loaded: LoadedCases) -> None:
    """A twin in the half that was not chosen counts too, since that half may be learnt from."""
    from expert_router.cases.twins import TwinFinder, text_of, trace_of, with_forms_marked

    cases = list({case.id: case for case in (*loaded.cases, *loaded.every_case)}.values())[:_MOST_COMPARED]
    if len(loaded.every_case) > _MOST_COMPARED:
        loaded.cautions.append(
            ("twins_unchecked", f"Twins were looked for in only {_MOST_COMPARED:,} cases.")
        )
    traces, _ = with_forms_marked([*map(trace_of, cases)], [text_of(evidence_of(case)) for case in cases])
    finder = TwinFinder(traces)
    for case, trace in zip(loaded.cases, traces, strict=False):
        twins = (cases[number] for number in finder.twins(trace))
        # Exact copies have a doubt of their own, and one patient's visits are bound to be alike.
        reworded = (twin for twin in twins if twin.stages != case.stages)
        if near := list(islice((t for t in reworded if not case.patient or t.patient != case.patient), 20)):
            across = any(twin.split != case.split for twin in near)
            where = "in the other half, dev or test, " * across
            loaded.doubt("twin", f"Another case {where}tells the same story in other words", case.id)


def _tokens(case: Case) -> int:
    # Counting bytes gives other scripts the extra tokens that they take.
    return -(-sum(len(item.text.encode()) for item in evidence_of(case)) // _BYTES_A_TOKEN)


def _stages(count: int) -> str:
    return "1 stage" if count == 1 else f"{count} stages"


def _has_answer_heading(case: Case) -> bool:
    names = {*(stage.name for stage in case.stages), *(item.modality for item in evidence_of(case))}
    labels = {unmarked_line(line).heading for item in evidence_of(case) for line in item.text.split("\n")}
    if any(_LAST_WORD.match(words_of(name)) for name in names | labels):
        return True
    return any(map(looks_like_answer, names)) or any(
        reference_heading_rank(label) is not None or label.lower().startswith(("impression", "assessment"))
        for label in labels
    )


def _has_no_findings(case: Case) -> bool:
    return all(item.modality in (DEMOGRAPHICS, QUESTION) for item in evidence_of(case))


def _has_late_history(case: Case) -> bool:
    names = [stage.name.lower() for stage in case.stages]
    return "history" in names and any(name.startswith("exam") for name in names[: names.index("history")])


def _is_garbled(case: Case) -> bool:
    return any(_GARBLED.search(item.text) for item in evidence_of(case))


def _merged_labels(loaded: LoadedCases) -> list[tuple[str, str]]:
    told = [f"{label!r} under {above!r}" for label, above in islice(loaded.merged.items(), _MOST_LABELS)]
    more = and_more(len(loaded.merged) - len(told))
    sentence = (
        f"Some labels are not known headings, so they stay in the section above: {', '.join(told)}{more}. "
        'In a note, --stage "tests+=HEADING" moves one.'
    )
    return [("merged_label", sentence)] if told else []


def _unusable_images(cases: Sequence[Case]) -> list[tuple[str, str]]:
    """The cause, for the first few files that exist and cannot be sent."""
    faults = []
    for image in dict.fromkeys(item.image for case in cases for item in evidence_of(case) if item.image):
        try:
            if os.path.isfile(image):  # noqa: PTH113
                check_image(image)
        except InputError as error:
            faults.append(("unusable_image", str(error)))
        if len(faults) == _MOST_FAULTS:
            break
    return faults


def _lacks_an_image(case: Case) -> bool:
    images = (item.image for item in evidence_of(case) if item.image and not URL.match(item.image))
    return not all(map(os.path.isfile, images))
