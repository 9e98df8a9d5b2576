"""What every reader gives back: the cases, and an account of how they were read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.outcome_headings import tells_outcome
from expert_router.cases.readers.validation import validated_case
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.files.tables import listed


@dataclass
class LoadedCases:
    """The cases of a source, and what became of each of its columns, headings or keys."""

    form: str
    """The kind of source, as a phrase."""
    cases: list[Case] = field(default_factory=list)
    used: dict[str, str] = field(default_factory=dict)
    """What each heading was read as."""
    withheld: Counter[str] = field(default_factory=Counter)
    """Headings left out because they could give the answer away, with the lines under them in a note."""
    ignored: set[str] = field(default_factory=set)
    """Headings left out because their meaning is not known."""
    merged: dict[str, str] = field(default_factory=dict)
    """A note's bold labels whose meaning is not known, each with the heading that it was read under."""
    remedy: str = ""
    """How to have the ignored ones read."""
    for_repeated_ids: str = ""
    """How to have several rows read as one case."""
    unread: dict[str, set[str]] = field(default_factory=dict)
    """What was left out and no option brings in, by the reason."""
    remarks: list[tuple[str, str]] = field(default_factory=list)
    """Other doubts, each a kind and a sentence."""
    cautions: list[tuple[str, str]] = field(default_factory=list)
    """The same for what was read rightly, which only a check shows."""
    doubted: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The ids of the cases that look wrong or may have been misread, by the kind of doubt and its words."""
    every_case: list[Case] = field(default_factory=list)
    """Those of the source, before a half or a number of them was chosen."""
    outcome_names: tuple[str, ...] = ()
    """Those of the outcome that is to be predicted."""
    _places: list[str] = field(default_factory=list)

    def add(self, fields: dict[str, Any], where: str, folder: Path | None = None) -> None:
        """Add a case, whose relative image paths start from `folder`."""
        self.cases.append(validated_case(fields, where, folder or Path()))
        self._places.append(where)

    def leave_out(self, headings: Iterable[str]) -> None:
        for heading in headings:
            (self.withhold if self.gives_away(heading) else self.ignored.add)(heading)

    def gives_away(self, heading: str) -> bool:
        return looks_like_answer(heading) or tells_outcome(heading, self.outcome_names)

    def withhold(self, heading: str, lines: int = 0) -> None:
        self.withheld[heading] += lines

    def skip(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            self.unread.setdefault(reason, set()).add(name)

    def doubt(self, kind: str, finding: str, case_id: str) -> None:
        self.doubted.setdefault((kind, finding), []).append(case_id)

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
                f"Each case needs an id of its own; duplicate ids: {listed(repeats)}.{self.for_repeated_ids}"
            )

    def doubts(self) -> list[tuple[str, str, tuple[str, ...]]]:
        """The kind, the sentence and the cases of each thing that was left out or doubted."""
        said = []
        if self.withheld:
            sentence = f"withheld {listed(sorted(self.withheld), 30)}, which could give the answer away."
            if counts := [f"{count:,} of {name!r}" for name, count in (+self.withheld).most_common(10)]:
                sentence += f" Lines withheld: {', '.join(counts)}."
            said.append(("withheld", sentence))
        if self.ignored:
            said.append(("ignored", f"ignored {listed(sorted(self.ignored), 30)}. {self.remedy}".strip()))
        said += [
            ("ignored", f"ignored {listed(sorted(names), 30)}: {why}.") for why, names in self.unread.items()
        ]
        chosen = {case.id for case in self.cases}
        doubted = [
            (kind, f"{finding}, in {len(ids):,} of {len(chosen):,}: {listed(ids, 5)}.", ids)
            for (kind, finding), every in self.doubted.items()
            if (ids := tuple(name for name in dict.fromkeys(every) if name in chosen))
        ]
        return [*((kind, sentence, ()) for kind, sentence in (*said, *self.remarks)), *doubted]
