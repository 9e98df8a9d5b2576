"""What every reader is given, and what it gives back."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.core.case import Case, Decision, Evidence, RecordLink, Stage, StageReference
from expert_router.core.errors import InputError
from expert_router.files.tables import listed

StageHeadings = Sequence[str] | Mapping[str, str | Sequence[str]]

COLUMN_KEYS = ("id", "reference", "split", "flags", "source", "stage", "modality", "text", "image")

URL = re.compile(r"[a-z][a-z0-9+.-]+://|data:", re.IGNORECASE)
_MODELS: dict[str | int, type[BaseModel]] = {
    "evidence": Evidence,
    "reference": StageReference,
    "decisions": Decision,
    "record": RecordLink,
}
_CAUSES = {
    "string_type": "should be text",
    "string_too_short": "is blank",
    "string_unicode": "holds a broken Unicode escape",
    "tuple_type": "should be a list",
    "model_type": "should be text or an object",
}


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

    @classmethod
    def checked(
        cls, columns: Mapping[str, str] | None, stages: StageHeadings | None, worksheet: str | None
    ) -> "ReadOptions":
        """From the arguments of `load_cases`."""
        if not isinstance(columns, Mapping | None) or not isinstance(stages, list | tuple | Mapping | None):
            raise InputError(
                'Write columns={"id": "Record"} and stages=["Visit", "Labs"] or {"history": ["CC", "HPI"]}.'
            )
        if unknown := [str(key) for key in columns or () if key not in COLUMN_KEYS]:
            raise InputError(
                f"Cannot name a column for {listed(unknown)}. The choices are {listed(COLUMN_KEYS)}. "
                "Name the columns of stages with --stage."
            )
        by_name = stages.items() if isinstance(stages, Mapping) else [(name, name) for name in stages or ()]
        staged: dict[str, Any] = {
            name: list(part) if isinstance(part, list | tuple) else [part] for name, part in by_name
        }
        naming = cls(dict(columns or {}), staged, worksheet)
        if not all(isinstance(name, str) and name.strip("+ \t\n") for name in (*naming.headings, *staged)):
            raise InputError("The headings in columns and stages should be text, and not blank.")
        if added := {
            name: stage.rstrip("+ ")
            for stage in staged
            if stage.endswith("+") and staged[stage] != [stage]
            for name in staged[stage]
        }:
            if not all(stage.endswith("+") for stage in staged):
                raise InputError(
                    'Either add to the usual stages, as in --stage "tests+=Hb", or name them all.'
                )
            naming = cls(naming.columns, {}, worksheet, added)
        evidence = [*naming.stage_headings, *(name for key, name in naming.columns.items() if key == "text")]
        if answers := [name for name in evidence if looks_like_answer(name)]:
            raise InputError(
                f"{listed(answers)} looks like the answer, so it is never evidence. "
                "If it does not hold the answer, rename it."
            )
        return naming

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


@dataclass
class LoadedCases:
    """The cases of a source, and what became of each of its columns, headings or keys."""

    form: str
    """The kind of source, as a phrase."""
    cases: list[Case] = field(default_factory=list)
    used: dict[str, str] = field(default_factory=dict)
    """What each heading was read as."""
    withheld: set[str] = field(default_factory=set)
    """Headings left out because they could give the answer away."""
    ignored: set[str] = field(default_factory=set)
    """Headings left out because their meaning is not known."""
    remedy: str = ""
    """How to have the ignored ones read."""
    lines_withheld: Counter[str] = field(default_factory=Counter)
    """How much text stood under each withheld heading of a note."""
    unread: dict[str, set[str]] = field(default_factory=dict)
    """What was left out and no option brings in, by the reason."""
    remarks: list[tuple[str, str]] = field(default_factory=list)
    """Other doubts, each a kind and a sentence."""
    guesses: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The ids of the cases that may have been misread, by the kind of doubt and its words."""
    _places: list[str] = field(default_factory=list)

    def add(self, fields: dict[str, Any], where: str, folder: Path | None = None) -> None:
        """Add a case, whose relative image paths start from `folder`."""
        try:
            case = Case.model_validate(fields)
        except ValidationError as error:
            problems = "; ".join(_describe(problem) for problem in error.errors()[:3])
            raise InputError(f"{where}: {problems}.") from None
        self.cases.append(_with_images_under((folder or Path()).absolute(), case))
        self._places.append(where)

    def leave_out(self, headings: Iterable[str]) -> None:
        for heading in headings:
            (self.withheld if looks_like_answer(heading) else self.ignored).add(heading)

    def withhold(self, heading: str, lines: int) -> None:
        self.withheld.add(heading)
        self.lines_withheld[heading] += lines

    def pass_over(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            self.unread.setdefault(reason, set()).add(name)

    def guess(self, kind: str, finding: str, case_id: str) -> None:
        self.guesses.setdefault((kind, finding), []).append(case_id)

    def refuse_repeated_ids(self) -> None:
        first: dict[str, str] = {}
        repeats: dict[str, str] = {}
        for case, where in zip(self.cases, self._places, strict=False):
            if first.setdefault(case.id, where) is not where:
                repeats.setdefault(case.id, where)
        for name, where in repeats.items():
            file, _, place = first[name].rpartition(", ")
            earlier = f"on {place}" if file and where.startswith(f"{file}, ") else f"by {first[name]}"
            raise InputError(
                f"{where}: id: {name!r} is already used {earlier}. "
                f"Each case needs an id of its own; duplicate ids: {listed(repeats)}."
            )

    def doubts(self) -> list[tuple[str, str, tuple[str, ...]]]:
        """The kind, the sentence and the cases of each thing that was left out or guessed."""
        said = []
        if self.withheld:
            sentence = f"withheld {listed(sorted(self.withheld), 30)}, which could give the answer away."
            if counts := [f"{count:,} of {name!r}" for name, count in self.lines_withheld.most_common(10)]:
                sentence += f" Lines withheld: {', '.join(counts)}."
            said.append(("withheld", sentence))
        if self.ignored:
            said.append(("ignored", f"ignored {listed(sorted(self.ignored), 30)}. {self.remedy}".strip()))
        said += [
            ("ignored", f"ignored {listed(sorted(names), 30)}: {why}.") for why, names in self.unread.items()
        ]
        chosen = {case.id for case in self.cases}
        guessed = [
            (kind, f"{finding}, in {len(ids):,} of {len(chosen):,}: {listed(ids, 5)}.", ids)
            for (kind, finding), every in self.guesses.items()
            if (ids := tuple(name for name in dict.fromkeys(every) if name in chosen))
        ]
        return [*((kind, sentence, ()) for kind, sentence in (*said, *self.remarks)), *guessed]


def _describe(problem: ErrorDetails) -> str:
    place = problem["loc"]
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if problem["type"] == "missing":
        return f"{name}: is missing"
    if problem["type"] == "extra_forbidden":
        inner = next((_MODELS[part] for part in reversed(place[:-1]) if part in _MODELS), Stage)
        known = inner.model_fields
        return f"{name}: unknown key, whose content would be lost (the keys here are {', '.join(known)})"
    if problem["type"] == "value_error":
        return f"{name}: {problem['ctx']['error']}"
    cause = _CAUSES.get(problem["type"], problem["msg"].removeprefix("Input "))
    return f"{name}: {cause} (found {problem['input']!r:.40})"


def _with_images_under(folder: Path, case: Case) -> Case:
    def located(item: Evidence) -> Evidence:
        if item.image is None or URL.match(item.image):
            return item
        image = Path(item.image)
        return item.model_copy(
            update={"image": str(image.expanduser() if image.parts[:1] == ("~",) else folder / image)}
        )

    stages = (
        stage.model_copy(update={"evidence": tuple(map(located, stage.evidence))}) for stage in case.stages
    )
    return case.model_copy(update={"stages": tuple(stages)})
