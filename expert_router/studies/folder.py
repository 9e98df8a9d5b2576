"""The files of a study's folder."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import AbstractContextManager, closing
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import Field

from expert_router.core.records import Record
from expert_router.core.usage import Usage
from expert_router.llm.budget import Spending
from expert_router.llm.ledger import Ledger
from expert_router.llm.sqlite_table import is_damaged
from expert_router.runs.folder import RunFolder, holding, refuse_newer

STUDY_FORMAT = 1
_LONGEST = 60
_WORDS = re.compile(r"[a-z0-9]+")
_Slug = Annotated[str, Field(pattern=r"^[a-z0-9-]+$")]


class StudyInfo(Record):
    """Where each set and each arm has its runs, so that one keeps them when it is renamed or others join."""

    format: int = STUDY_FORMAT
    sets: dict[str, _Slug] = {}
    """By name."""
    arms: dict[str, _Slug] = {}
    """By a hash of the settings."""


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
            self._info = RunFolder(self.path).read(self.info_file, StudyInfo)

    def save(self) -> None:
        RunFolder(self.path).write(self.info_file, self._info)

    def run_folder(self, set_name: str, key: str, arm_name: str) -> RunFolder:
        sets, arms = self._info.sets, self._info.arms
        sets.setdefault(set_name, _unused_slug(set_name, {*sets.values()}, "cases"))
        arms.setdefault(key, _unused_slug(arm_name, {*arms.values()}, "arm"))
        return RunFolder(self.path / sets[set_name] / arms[key])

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
