"""What one expert has learnt about one diagnosis.

A lesson is withheld whole from each of its cases and their twins. Running the cases that were learnt from
therefore gains nothing, and may lose, since rival lessons remain.
"""

from collections.abc import Mapping
from typing import Annotated

from pydantic import ConfigDict, Field, NonNegativeInt, field_validator

from expert_router.cases.twins import CaseTrace
from expert_router.core.records import Record
from expert_router.memory.library.entry import Entry

MAX_LESSONS, MAX_CUES, MAX_ADVICE, MAX_CONFUSIONS = 300, 30, 7, 3
"""What `learn` writes for an expert, and in a lesson."""
MAX_CHARACTERS = 300
_CUES_TOLD = 10

_Line = Annotated[str, Field(min_length=1, max_length=2 * MAX_CHARACTERS)]


class Lesson(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, validate_by_name=True)

    diagnosis: _Line
    right: NonNegativeInt = 0
    wrong: NonNegativeInt = 0
    cues: tuple[_Line, ...] = Field(default=(), max_length=2 * MAX_CUES)
    """What its cases showed, the most telling first."""
    advice: tuple[_Line, ...] = Field(default=(), max_length=2 * MAX_ADVICE)
    """Sentences, by a model or by the user."""
    mistaken_for: tuple[_Line, ...] = Field(default=(), max_length=2 * MAX_CONFUSIONS)
    """What was said instead, the commonest first."""
    cases: tuple[str, ...] = Field(default=(), alias="from")
    """Those that it was learnt from."""

    @field_validator("cues", "advice", "mistaken_for", "cases", mode="before")
    @classmethod
    def _one_or_none(cls, value: object) -> object:
        return () if not value else (value,) if isinstance(value, str) else value

    @property
    def wording(self) -> str:
        answers = self.right + self.wrong
        sentences = [
            self.diagnosis
            + f" (this panel named it in {self.right} of {answers} such cases)" * bool(answers),
            *self.advice,
            f"Its cases showed: {'; '.join(self.cues[:_CUES_TOLD])}" * bool(self.cues),
            f"The panel wrongly said {'; '.join(self.mistaken_for)}" * bool(self.mistaken_for),
        ]
        return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)

    def as_entry(self, expert: str, number: int, traces: Mapping[str, CaseTrace]) -> Entry:
        return Entry(
            id=f"{expert}-{number}",
            title=self.diagnosis,
            text="\n".join([*self.cues, *self.advice]),
            is_diagnosis=True,
            traces=tuple(traces[case] for case in self.cases),
            expert=expert,
            wording=self.wording,
            mistaken_for=self.mistaken_for,
        )
