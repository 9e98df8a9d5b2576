"""The files of a study's folder."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import Field

from expert_router.core.case import Case
from expert_router.core.records import Record, stored_if_set
from expert_router.core.usage import Usage
from expert_router.files.storage import refuse_newer
from expert_router.llm.budget import Spending
from expert_router.llm.ledger import Ledger
from expert_router.llm.sqlite_table import is_damaged
from expert_router.runs.corrections import Correction, latest
from expert_router.runs.folder import RunFolder, holding, read_record, write_record
from expert_router.runs.info import case_hash

STUDY_FORMAT = 1
_LONGEST = 60
_WORDS = re.compile(r"[a-z0-9]+")
_Slug = Annotated[str, Field(pattern=r"^[a-z0-9-]+$")]


class _StoredSet(Record):
    name: str
    evidence: tuple[str, ...]
    """A hash of each case without its reference, in order."""
    task: str | None = stored_if_set()


class StudyInfo(Record):
    """Where each set and each arm has its runs, so that one keeps them when it is renamed or others join."""

    format: int = STUDY_FORMAT
    sets: dict[_Slug, _StoredSet] = {}
    """By their folders."""
    arms: dict[str, _Slug] = {}
    """The folder of each, by a hash of its settings."""


def _unused_slug(name: str, taken: Collection[str], otherwise: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("=", "")).encode("ascii", "ignore").decode()
    slug = "-".join(_WORDS.findall(letters.lower()))[:_LONGEST].strip("-") or otherwise
    return next(free for n in count(1) if (free := slug + f"-{n}" * (n > 1)) not in taken)


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.info_file = path / "study.json"
        self.cache_file = path / "replies.sqlite"
        self._info = StudyInfo()

    def held(self) -> AbstractContextManager[None]:
        return holding(self.info_file, "study")

    def read(self) -> None:
        if self.info_file.exists():
            refuse_newer(self.info_file, "format", STUDY_FORMAT, f"{self.path} is in study")
            self._info = read_record(self.info_file, StudyInfo)

    def save(self) -> None:
        write_record(self.info_file, self._info)

    def set_folders(
        self, cases: Mapping[str, Sequence[Case]], tasks: Mapping[str, str | None]
    ) -> dict[str, Path]:
        """A set goes on in a folder whose cases begin alike, whatever it was called, or gets a new one."""
        stored, found = self._info.sets, dict[str, str]()
        known = {each.name for each in stored.values()}
        for name in sorted(cases, key=lambda name: name not in known):
            evidence = tuple(case_hash(case.model_copy(update={"reference": None})) for case in cases[name])
            fitting = [
                slug
                for slug, each in stored.items()
                if slug not in found.values()
                and each.task == tasks[name]
                and all(map(str.__eq__, each.evidence, evidence))
            ]
            slug = min(fitting, key=lambda slug: stored[slug].name != name, default="")
            found[name] = slug or _unused_slug(name, stored, "cases")
            if not slug and name in known:
                warnings.warn(
                    f"The cases of {name!r} have changed, so they are run afresh in "
                    f"{self.path / found[name]}. Those that are as they were come from the reply cache.",
                    stacklevel=4,
                )
            longest = max(evidence, stored[slug].evidence if slug else (), key=len)
            stored[found[name]] = _StoredSet(name=name, evidence=longest, task=tasks[name])
        return {name: self.path / found[name] for name in cases}

    def arm_folder(self, key: str, name: str) -> str:
        arms = self._info.arms
        return arms.setdefault(key, _unused_slug(name, {*arms.values()}, "arm"))

    def corrections_for(self, folder: RunFolder) -> dict[str, Correction]:
        """The latest in any run of its set, or made to the very same case in another set."""
        ours, found = folder.info().known_cases, list[Correction]()
        for other in (RunFolder(file.parent) for file in self.path.glob("*/*/corrections.json")):
            theirs = other.info().known_cases
            is_of_the_set = other.path.parent == folder.path.parent
            found += [
                c for c in other.corrections() if is_of_the_set or ours.get(c.case_id) == theirs[c.case_id]
            ]
        return latest(found)

    def ledger_files(self) -> list[Path]:
        """Of every run that the study has made, whether or not its file still asks for it."""
        return sorted(self.path.glob("*/*/calls.sqlite"))


def spent_in(ledger_file: Path) -> tuple[Spending, Usage]:
    """What counts against the caps, and what was paid. A lost ledger counts what its cases recorded."""
    if not ledger_file.exists() or is_damaged(ledger_file):
        recorded = sum((result.usage for result in RunFolder(ledger_file.parent).results()), Usage())
        return Spending(held=recorded.cost or 0.0), Usage(cost=None if recorded.calls else 0.0)
    with closing(Ledger(ledger_file)) as ledger:
        return ledger.spending(), ledger.paid()
