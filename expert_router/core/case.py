"""The staged case."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from expert_router.core.records import with_fields_in_help
from expert_router.core.settings import outcome_named

Split = Literal["dev", "test"]
Reference = str | tuple[str, ...]

MAX_STAGES = 500
MAX_PIECES_OF_EVIDENCE = 10_000
MAX_CASE_CHARACTERS = 1_000_000
MAX_REFERENCE_CHARACTERS = 50_000
MAX_QUESTION_CHARACTERS = 2_000

NOT_A_DIAGNOSIS = "not_a_diagnosis"
"""Flag of a case whose question asks for something other than a diagnosis."""

QUESTION = "question"
"""Modality of evidence that is a question to answer rather than a fact about the patient."""

SETTING = "setting"
"""Modality of evidence that says where and when the panel is, and nothing of the patient."""

PRESENTATION = "presentation"
"""Modality of the complaint that a case opens with. A panel that must ask for its evidence is told it."""

USUAL_QUESTIONS = {
    "mortality": "Will this patient die before leaving hospital?",
    "long-stay": "Will this patient stay in hospital for more than 7 days, counted from admission to "
    "intensive care? A death by then counts as no.",
}
"""By the name of their outcome."""

DecisionKind = Literal["plan", "diagnosis", "procedure", "medication"]


_ICD = r"[a-z]\d\d\.\w{1,4}"
_CODE = rf"(?:icd|omim|mim|orpha|mondo|snomed)[^()\[\]]{{1,40}}|{_ICD}|[a-z]\d{{2,5}}|\d{{3,}}(?:\.\d+)?"
_CODED = re.compile(rf"[(\[](?:{_CODE})[)\]]|^{_ICD}:?(?: -)? |(?: -)? {_ICD}\.?$")


_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "1,0", "1.00", "1,00"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "0,0", "0.00", "0,00"), False),
    **dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "<na>", "null", "-", "unknown")),
}


def yes_or_no(value: object) -> bool | None:
    """None where the answer is not known."""
    written = "" if value is None else str(value).strip().casefold()
    if written not in _ANSWERS:
        raise ValueError(f"should be yes or no, y or n, true or false, 1 or 0, or blank, not {value!r:.40}")
    return _ANSWERS[written]


def accepted_names(reference: Reference | None) -> tuple[str, ...]:
    return (reference,) if isinstance(reference, str) else reference or ()


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _with_plain_spaces(text: str) -> str:
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{NARROW NO-BREAK SPACE}", " ")


def _check_limit(count: int, most: int, things: str) -> None:
    if count > most:
        raise ValueError(f"{count:,} {things} are over the limit of {most:,}")


def _comparable(text: str) -> str:
    folded = unicodedata.normalize("NFC", text).casefold()
    return " ".join(folded.replace("’", "'").replace("–", "-").split())


def _bare(name: str) -> str:
    """A comparable name without the code and the punctuation around it."""
    return " ".join(_CODED.sub(" ", name).split()).strip('.,;:!*"“” ') or name


_Label = Annotated[str, BeforeValidator(_number_as_text)]


class _Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, str_strip_whitespace=True
    )

    @classmethod
    def _without_blanks(cls, data: object) -> object:
        """Let a null or blank optional field take its default, as exports from tables need."""
        if not isinstance(data, dict):
            return data
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {key: value for key, value in data.items() if not (key in optional and _is_blank(value))}


class Term(_Frozen):
    """A finding that its source has already coded."""

    id: str = Field(pattern=r"^HP:\d{7}$")
    """Its id in the Human Phenotype Ontology."""
    excluded: bool = False
    """Whether it was looked for and not found."""


@with_fields_in_help
class Evidence(_Frozen):
    """One piece of what is known about the patient. A string stands for evidence with only that text.

    The modality is any label, and is read in lower case. "question" marks a question for the experts.
    An image is not opened on loading. In a file, its path is counted from that file's folder.
    Evidence with `data` needs a text too, since a model sees only the text.
    Write `terms` as HPO ids: `[{"id": "HP:0001250"}, {"id": "HP:0001251", "excluded": True}]`.
    """

    modality: str = "text"
    """The kind of evidence, such as history, examination, laboratory or imaging."""
    text: str = ""
    """What was found. It may be empty beside an image."""
    image: str | None = None
    """Path or URL of a picture. It is sent to a model only when images are asked for."""
    topic: str | None = None
    """What it covers, for matching requests. Up to a colon, this is its name. No prompt holds it."""
    data: dict[str, JsonValue] | None = Field(default=None, repr=False, exclude_if=lambda data: data is None)
    """What the text says, as values that your own expert or router can compute with. No prompt holds it."""
    terms: tuple[Term, ...] = Field(default=(), repr=False, exclude_if=lambda terms: not terms)
    """The findings that the text states. The knowledge base takes these, and seeks no others in the text."""

    def __hash__(self) -> int:
        return hash((self.modality, self.text, self.image, self.topic))

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, data: object) -> object:
        return cls._without_blanks({"text": data} if data is None or isinstance(data, str) else data)

    @field_validator("modality")
    @classmethod
    def _lower_case(cls, modality: str) -> str:
        return modality.lower()

    @field_validator("text")
    @classmethod
    def _plain_spaces(cls, text: str) -> str:
        return _with_plain_spaces(text)


class Decision(_Frozen):
    """A step of a plan, a diagnosis to code, a procedure, or a change of medication."""

    kind: DecisionKind
    """Which of those."""
    name: str = Field(min_length=1)
    """In words."""
    action: Literal["start", "stop"] | None = None
    """For a medication."""
    codes: tuple[str, ...] = ()
    """For a diagnosis or a procedure: its code in each version of ICD, as in "10:I214"."""


class StageReference(_Frozen):
    """The right answers at one stage. Experts never see them."""

    diagnosis: str | None = None
    """The working diagnosis."""
    differential: tuple[str, ...] = ()
    """The other diagnoses worth considering."""
    decisions: tuple[Decision, ...] = ()
    """What was, or should be, decided."""
    key_items: tuple[str, ...] = ()
    """The names of the evidence that matters most."""


@with_fields_in_help
class Stage(_Frozen):
    """The evidence that arrives together.

    Evidence may be given as a string, as one piece or as a list. Blank pieces are dropped.
    `decide` lists any of "plan", "diagnosis", "procedure" and "medication".
    `reference` may hold a `diagnosis`, a `differential`, `decisions` and `key_items`. Experts never see it.
    """

    name: _Label
    """What the stage is called in results."""
    evidence: tuple[Evidence, ...] = ()
    """Only what is new. An empty stage keeps its place and wakes nobody."""
    decide: tuple[DecisionKind, ...] | None = None
    """What the panel is to decide at this stage, besides its differential."""
    reference: StageReference | None = None
    """The right answers at this stage."""

    @field_validator("evidence", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        return [value] if value is None or isinstance(value, str | dict | Evidence) else value

    @field_validator("evidence")
    @classmethod
    def _drop_blank(cls, evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
        if any(item.data and not (item.text or item.image) for item in evidence):
            raise ValueError("evidence with data needs a text too, which says the same in words")
        return tuple(item for item in evidence if item.text or item.image)


def _named_stage(stage: object, number: int) -> object:
    if stage is None or isinstance(stage, str | list | tuple):
        stage = {"evidence": stage}
    if isinstance(stage, dict) and _is_blank(stage.get("name")):
        return {**stage, "name": f"stage {number}"}
    return stage


class RecordLink(_Frozen):
    """Where a case's health record is."""

    folder: str
    """Of the database."""
    admitted: datetime
    """When the admission began."""
    cutoffs: tuple[datetime, ...]
    """For each stage, the time at which the record is seen."""


class Outcome(_Frozen):
    """A question about the patient's future, to which the answer is yes or no."""

    question: str = Field(default="", max_length=MAX_QUESTION_CHARACTERS)
    """What the panel is asked. The outcomes "mortality" and "long-stay" have one of their own."""
    happened: bool | None = None
    """The right answer, if it is known. Experts never see it."""

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, data: object) -> object:
        return cls._without_blanks(data if isinstance(data, dict | Outcome) else {"happened": data})

    @field_validator("question")
    @classmethod
    def _plain_spaces(cls, question: str) -> str:
        return _with_plain_spaces(question)

    @field_validator("happened", mode="before")
    @classmethod
    def _yes_or_no(cls, value: object) -> bool | None:
        return yes_or_no(value)


@with_fields_in_help
class Case(_Frozen):
    """A patient's evidence in order of arrival, and optionally the right answer.

    `Case(id="1", stages=["Hot toe.", "Urate 600 µmol/L"], reference="Gout")` is a whole case. A stage may be
    a string, a list of evidence or a `Stage`. Those without a name are called "stage 1", "stage 2" and so on.
    At least one must hold evidence. The fields are also the keys of a case in a JSON or YAML file.

    `split` is "dev" or "test". A flag is any text, such as "not_a_diagnosis".
    `patient` is kept in results as it is written here, so do not give a record number.
    Write `outcomes` as `{"mortality": False}`, or with a question of your own as
    `{"readmission": {"question": "Back within 30 days?", "happened": True}}`.
    """

    id: _Label = Field(min_length=1)
    """Unique within a run."""
    stages: tuple[Stage, ...]
    """The evidence, in order of arrival."""
    reference: Reference | None = None
    """The right diagnosis, or several accepted ones. Experts never see it."""
    split: Split | None = None
    """The half of its data set that the case belongs to."""
    flags: tuple[str, ...] = ()
    """Marks for cases that are reported apart."""
    source: str | None = None
    """Who wrote the case. Experts never see it."""
    article: _Label | None = Field(default=None, exclude_if=lambda article: article is None)
    """The PMID, PMCID, DOI or address of the report that it was taken from. Searches withhold that report."""
    patient: _Label | None = None
    """The same for all the cases of one patient."""
    record: RecordLink | None = None
    """Set for an admission from a database."""
    metadata: dict[str, _Label] = Field(default={}, exclude_if=lambda metadata: not metadata)
    """Short values to group results by, such as the ward. Experts never see them."""
    outcomes: dict[str, Outcome] = Field(default={}, exclude_if=lambda outcomes: not outcomes)
    """What can be predicted, by the name that is given as the task."""

    def __hash__(self) -> int:
        return hash((self.id, self.stages, self.reference))

    @model_validator(mode="before")
    @classmethod
    def _defaults_for_blanks(cls, data: object) -> object:
        return cls._without_blanks(data)

    @field_validator("stages", mode="before")
    @classmethod
    def _name_stages(cls, stages: object) -> object:
        if not isinstance(stages, list | tuple):
            raise ValueError("should be a list of stages")
        _check_limit(len(stages), MAX_STAGES, "stages")
        return [_named_stage(stage, number) for number, stage in enumerate(stages, 1)]

    @field_validator("stages")
    @classmethod
    def _require_evidence(cls, stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
        if not any(stage.evidence for stage in stages):
            raise ValueError("the case has no evidence in any stage")
        return stages

    @field_validator("stages")
    @classmethod
    def _limit_evidence(cls, stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
        sizes = [len(item.text) + len(item.modality) for stage in stages for item in stage.evidence]
        _check_limit(len(sizes), MAX_PIECES_OF_EVIDENCE, "pieces of evidence")
        _check_limit(sum(sizes), MAX_CASE_CHARACTERS, "characters of evidence")
        return stages

    @field_validator("split", mode="before")
    @classmethod
    def _any_letter_case(cls, split: object) -> object:
        return split.strip().lower() if isinstance(split, str) else split

    @field_validator("outcomes")
    @classmethod
    def _named_as_tasks(cls, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        named: dict[str, Outcome] = {}
        for written, outcome in outcomes.items():
            if (name := outcome_named(written)) is None:
                raise ValueError(f"{written!r} cannot be the name of an outcome")
            if name in named:
                raise ValueError(f"{name!r} is given twice")
            named[name] = outcome
        return named

    @field_validator("reference", mode="before")
    @classmethod
    def _read_alternatives(cls, value: object) -> object:
        names = value if isinstance(value, list | tuple) else [value]
        if not all(name is None or isinstance(name, str) for name in names):
            raise ValueError("should be text, or a list of accepted alternatives as text")
        _check_limit(sum(len(str(name or "")) for name in names), MAX_REFERENCE_CHARACTERS, "characters")
        if isinstance(value, str):
            return value
        return tuple(name for name in names if not _is_blank(name)) or None

    @property
    def answer_stage(self) -> int | None:
        """The first stage, counted from 1, whose text holds the reference word for word, or its plural.

        A denial counts too. Synonyms and abbreviations are missed, so this undercounts given-away answers.
        """
        stages = enumerate(self.stages, 1)
        return next((n for n, stage in stages if names_reference(stage.evidence, self.reference)), None)


def evidence_of(case: Case) -> list[Evidence]:
    return [item for stage in case.stages for item in stage.evidence]


def names_reference(evidence: Iterable[Evidence], reference: Reference | None) -> bool:
    if not (written := [_comparable(name) for name in accepted_names(reference)]):
        return False
    alternatives = "|".join(map(re.escape, dict.fromkeys([*written, *map(_bare, written)])))
    answer = re.compile(rf"(?<!\w)(?:{alternatives})(?:e?s)?(?!\w)")
    return any(answer.search(_comparable(item.text)) for item in evidence)
