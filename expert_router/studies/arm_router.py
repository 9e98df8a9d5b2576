"""The router of one arm, under the caps and with the cache of a whole study."""

import hashlib
import json
import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from expert_router.api import ExpertRouter
from expert_router.cases.loading import is_data_set
from expert_router.core.case import Case
from expert_router.core.settings import SETTABLE, Limits, is_path
from expert_router.llm.budget import Spending
from expert_router.memory.library.sources import located
from expert_router.runs.folder import RunFolder
from expert_router.runs.models import panel_models
from expert_router.runs.run import Run
from expert_router.studies.study_file import StudyFile


class ArmRouter(ExpertRouter):
    def __init__(self, settings: dict[str, Any], study: StudyFile, keys_by_host: bool) -> None:
        self._keys_by_host = keys_by_host
        super().__init__(**settings)
        longest = settings["limits"].get("max_tokens")
        # The study's own max_tokens may change between tries, as a run's may. An arm's is part of the arm.
        self._own = {} if longest == study.settings["limits"].get("max_tokens") else {"max_tokens": longest}

        def within(path: str | Path) -> Path:
            return Path(os.path.relpath(path, study.path.parent))

        self.paths = {
            name: [within(path).as_posix()]
            for name, path in settings.items()
            if path and is_path(SETTABLE[name])
        }
        if examples := settings.get("examples"):
            self.paths["examples"] = [
                examples.lower() if is_data_set(examples) else within(examples).as_posix()
            ]
        if sources := settings.get("library"):
            self.paths["library"] = sorted({Path(located(source, within)).as_posix() for source in sources})

    def _check_prices(self, limits: Limits) -> None:
        """The study's prices are of other arms' models too."""
        self.models, self.priced = (
            {transport.name for transport in self._transports.values()},
            {*limits.prices},
        )
        own = {name: price for name, price in limits.prices.items() if name in self.models}
        super()._check_prices(limits.model_copy(update={"prices": own}))

    @property
    def asks_a_model(self) -> bool:
        return bool(panel_models(self._transports))

    def key(self, *, without: Collection[str] = ()) -> str:
        """The same for arms that mean the same. A setting that a later version adds does not change it."""
        settings = self.settings.model_dump(mode="json", exclude_defaults=True, exclude={*without})
        paths = {name: "\n".join(given) for name, given in self.paths.items()}
        return hashlib.sha256(json.dumps(settings | paths | self._own, sort_keys=True).encode()).hexdigest()[
            :16
        ]

    def waiting(self, cases: list[Case], folder: RunFolder) -> int:
        """How many cases are still to be run. It raises whatever would refuse the run."""
        with self._batch(self._checked(cases), folder) as batch:
            return len(batch.waiting)

    def run_in_study(
        self, cases: list[Case], folder: RunFolder, cache: Path, elsewhere: Sequence[Spending], progress: bool
    ) -> Run:
        self._open_gate = partial(self._open_gate, elsewhere=elsewhere)
        return self._run(cases, folder, cache, None, progress)
