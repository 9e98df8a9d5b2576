"""The front over all the parts."""

import os
import time
import warnings
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit, urlunsplit

from rich.console import Console

from expert_router.background import await_in_background, wait_for
from expert_router.cases.model import Case
from expert_router.errors import InputError
from expert_router.experts.profile import load_profiles
from expert_router.experts.protocol import Expert
from expert_router.experts.roster import Roster
from expert_router.graph.results import Result, StageResult
from expert_router.graph.settings import Settings, Strategy
from expert_router.graph.strategies import OwnParts, build_panel
from expert_router.graph.working import CaseInProgress
from expert_router.knowledge.base import load_knowledge
from expert_router.knowledge.sources import Sources
from expert_router.llm.client import ModelClient, open_transport
from expert_router.memory.notes import Memory
from expert_router.report.progress import showing_progress
from expert_router.report.summary_table import summary_tables
from expert_router.report.timeline import timeline
from expert_router.routing.protocol import Router
from expert_router.runs.batch import cases_hash, check_cases, work_through
from expert_router.runs.folder import RunFolder, RunInfo
from expert_router.runs.run import Run
from expert_router.runs.versions import versions

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class ExpertRouter:
    """A panel of specialists, a few of whom are consulted at each stage of a case.

    Args:
        model: A LiteLLM model name or a LangChain chat model. Without one, knowledge experts answer.
        api_base: The address of the model's server, if it is not the provider's own.
        strategy: Who is consulted: "sparse" (the best `top_k`), "adaptive" (up to `top_k`), or a baseline.
        top_k: Experts a stage.
        memory: Whether experts keep notes from stage to stage, or your own `Memory`.
        images: Whether the evidence's images are sent to the model.
        stop_after: Conclude after this stage, and leave later ones unread.
        profiles: A folder of YAML files that add, edit or drop experts.
        knowledge: A folder of newer HPO or Mondo files, or of your own disease descriptions.
        one_stage: Whether all the evidence arrives at once.
        leads: Whether models are shown the knowledge base's leads, when it is confident.
        max_calls_per_case: A hard cap, the conclusion and retries included.
        seed: Tells repeats apart. It seeds random routing and sampling.
        router: Your own `Router`, in place of a strategy.
        experts: Your own `Expert`s. Each joins the panel, or replaces the one with its id.
        concurrency: The most model requests in flight at once.

    Raises:
        InputError: A setting cannot be used.
    """

    def __init__(
        self,
        model: "str | BaseChatModel | None" = None,
        *,
        api_base: str | None = None,
        strategy: Strategy = "sparse",
        top_k: int = 3,
        memory: bool | Memory = True,
        images: bool = False,
        stop_after: int | None = None,
        profiles: str | os.PathLike[str] | None = None,
        knowledge: str | os.PathLike[str] | None = None,
        one_stage: bool = False,
        leads: bool = False,
        max_calls_per_case: int | None = None,
        seed: int = 0,
        router: Router | None = None,
        experts: Sequence[Expert] = (),
        concurrency: int = 8,
    ) -> None:
        if not isinstance(concurrency, int) or concurrency < 1:
            raise InputError(f"concurrency is {concurrency!r}: it should be a whole number of at least 1.")
        transport = None if model is None else open_transport(model, api_base)
        if transport is None and (api_base or images):
            raise InputError(f"{'api_base' if api_base else 'images'} needs a model, and none was given.")
        if transport and images and transport.sees_images() is False:
            raise InputError(
                f"{transport.name} cannot see images. Choose a model that can, or leave images off."
            )
        own = OwnParts(router, experts, None if isinstance(memory, bool) else memory)
        self.settings = Settings.checked(
            model=transport and transport.name,
            api_base=api_base and _without_credentials(api_base),
            strategy=strategy,
            top_k=top_k,
            memory=memory is not False,
            images=images,
            stop_after=stop_after,
            one_stage=one_stage,
            leads=leads,
            max_calls_per_case=max_calls_per_case,
            seed=seed,
            own_parts=own.names(),
        )
        """The choices that change answers."""
        self._workers = concurrency if transport or experts else 1
        roster = {
            p.id: p
            for p in [*load_profiles(Path(profiles) if profiles else None), *(e.profile for e in experts)]
        }
        sources = Sources.in_folder(Path(knowledge)) if knowledge else Sources.packaged()
        self._roster = Roster(list(roster.values()), load_knowledge(sources))
        client = ModelClient(transport, concurrency, seed) if transport else None
        self._panel = build_panel(self.settings, self._roster, client, own)

    def _start(self, case: Case) -> CaseInProgress:
        check_cases([case])
        if not self.settings.images and any(
            not item.text for stage in case.stages for item in stage.evidence
        ):
            warnings.warn(
                f"Case {case.id} has an image without text, which nobody sees while images are off.",
                stacklevel=3,
            )
        return CaseInProgress(case, self._panel, self.settings)

    def diagnose(self, case: Case) -> Result:
        """Work through one case. It works inside a running event loop too, as in Jupyter.

        Raises:
            ModelError: No expert answered at some stage, or the conclusion failed.
        """
        return wait_for(self._start(case).finish())

    async def adiagnose(self, case: Case) -> Result:
        """`diagnose`, to be awaited."""
        return await await_in_background(self._start(case).finish())

    def stream(self, case: Case) -> Iterator[StageResult | Result]:
        """Yield each stage as it is finished, then the result. A stage starts only when it is asked for."""
        working = self._start(case)
        while working.waiting:
            yield wait_for(working.next_stage())
        yield wait_for(working.finish())

    async def astream(self, case: Case) -> AsyncIterator[StageResult | Result]:
        """`stream`, for `async for`."""
        working = self._start(case)
        while working.waiting:
            yield await await_in_background(working.next_stage())
        yield await await_in_background(working.finish())

    def run(
        self,
        cases: Iterable[Case],
        out: str | os.PathLike[str],
        *,
        progress: bool = True,
        explain: bool = False,
    ) -> Run:
        """Work through many cases, write the run folder `out`, and score the results.

        A case that fails is recorded with its cause, and the run goes on. `progress` shows a bar and
        prints the closing table. `explain` prints who was consulted on each case, and why.
        """
        cases = list(cases)
        check_cases(cases)
        folder = RunFolder(Path(out).expanduser())
        info = RunInfo(
            settings=self.settings,
            versions=versions(self._roster),
            cases_hash=cases_hash(cases),
            case_count=len(cases),
        )
        folder.create(info)
        started = time.monotonic()
        with showing_progress(len(cases), progress) as advance:

            def keep(result: Result) -> None:
                folder.add(result)
                advance(result)

            wait_for(work_through(cases, self._start, self._workers, keep))
        folder.write(
            folder.info_file, info.model_copy(update={"seconds": round(time.monotonic() - started, 2)})
        )
        folder.put_in_order(case.id for case in cases)
        run = Run(folder.path)
        run.rescore()
        for result in folder.results() if explain else ():
            Console().print(timeline(result))
        if progress:
            Console().print(summary_tables(run.summary))
        return run


def _without_credentials(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("api_base should be an address that starts with http:// or https://.")
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))
