"""What the user said about a source, which every reader is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.outcome_answers import without_not
from expert_router.cases.readers.outcome_headings import tells_outcome
from expert_router.core.errors import InputError
from expert_router.core.settings import outcome_named
from expert_router.files.tables import listed

StageHeadings = Sequence[str] | Mapping[str, str | Sequence[str]]

OUTCOME_KEYS = ("outcome", "question")
COLUMN_KEYS = (
    "id",
    "patient",
    "reference",
    "split",
    "flags",
    "source",
    "article",
    "stage",
    "modality",
    "text",
    "image",
    *OUTCOME_KEYS,
)


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a source's headings."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """The heading for each of some `COLUMN_KEYS`."""
    stages: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The headings of each stage, in order of arrival."""
    worksheet: str | None = None
    added: Mapping[str, str] = field(default_factory=dict)
    """The stage of each heading that is evidence beside the usual ones."""
    encoding: str | None = None
    outcome: str | None = None
    """The one that is to be predicted."""

    @classmethod
    def checked(
        cls,
        columns: Mapping[str, str] | None,
        stages: StageHeadings | None,
        worksheet: str | None,
        encoding: str | None,
        task: str | None = None,
    ) -> "ReadOptions":
        """From the arguments of `load_cases`."""
        if not isinstance(columns, Mapping | None) or not isinstance(stages, list | tuple | Mapping | None):
            raise InputError(
                'Write columns={"id": "Record"} and stages=["Visit", "Labs"] or {"history": ["CC", "HPI"]}.'
            )
        if unknown := [str(key) for key in columns or () if key not in COLUMN_KEYS]:
            raise InputError(
                f"Cannot name a column for {listed(unknown)}. The choices are {listed(COLUMN_KEYS, 20)}. "
                "Name the columns of stages with --stage."
            )
        if not isinstance(task, str | None):
            raise InputError(f'task should be a name, such as "mortality", not {task!r:.40}.')
        outcome = outcome_named(task)
        if not outcome and (keys := [key for key in OUTCOME_KEYS if key in (columns or ())]):
            raise InputError(f"A column for the {keys[0]} needs a task too, as in --task readmission.")
        by_name = stages.items() if isinstance(stages, Mapping) else [(name, name) for name in stages or ()]
        staged: dict[str, Any] = {
            name: list(part) if isinstance(part, list | tuple) else [part] for name, part in by_name
        }
        options = cls(dict(columns or {}), staged, worksheet, encoding=encoding, outcome=outcome)
        if not all(isinstance(name, str) and name.strip("+ \t\n") for name in (*options.headings, *staged)):
            raise InputError("The headings in columns and stages should be text, and not blank.")
        adding = [stage for stage in staged if stage.endswith("+") and staged[stage] != [stage]]
        if added := {name: stage.rstrip("+ ") for stage in adding for name in staged[stage]}:
            if not all(stage.endswith("+") for stage in staged):
                raise InputError(
                    'Either add to the usual stages, as in --stage "tests+=Hb", or name them all.'
                )
            options = replace(options, stages={}, added=added)
        evidence = [
            *options.stage_headings,
            *(name for key, name in options.columns.items() if key == "text"),
        ]
        if answers := [
            name for name in evidence if looks_like_answer(name) or tells_outcome(name, options.outcome_names)
        ]:
            raise InputError(
                f"{listed(answers)} looks like the answer, so it is never evidence. "
                "If it does not hold the answer, rename it."
            )
        return options

    @property
    def outcome_names(self) -> tuple[str, ...]:
        """What the source may call the outcome. Empty where none is to be predicted."""
        return tuple(filter(None, (self.outcome, without_not(self.columns.get("outcome", "")))))

    @property
    def stage_headings(self) -> list[str]:
        return [heading for headings in self.stages.values() for heading in headings] + list(self.added)

    @property
    def headings(self) -> list[str]:
        return [*self.columns.values(), *self.stage_headings]

    def refuse_unless(self, *usable: str, source: str) -> None:
        """Refuse options that would otherwise be ignored for this kind of source."""
        given = {"--column": self.columns, "--stage": self.stage_headings, "--worksheet": self.worksheet}
        if unusable := [option for option, value in given.items() if value and option not in usable]:
            raise InputError(f"{' and '.join(unusable)} cannot be used with {source}.")
