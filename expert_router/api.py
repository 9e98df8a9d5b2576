"""The front over all the parts."""

import inspect
import os
import warnings
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rich.console import Console

from expert_router.core.background import await_in_background, wait_for
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.limits import Limits
from expert_router.core.protocols import Expert, Memory, Router, SourceOpener
from expert_router.core.results import Result, StageResult
from expert_router.core.settings import Seeking, Settings, Strategy
from expert_router.core.usage import Usage
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.experts.profile import load_profiles
from expert_router.llm.account import Account, charged_to
from expert_router.llm.cache import ReplyCache
from expert_router.llm.gate import Gate, check_prices
from expert_router.llm.ledger import Ledger
from expert_router.llm.models import Model
from expert_router.report.progress import showing_progress
from expert_router.report.summary_table import summary_tables
from expert_router.report.timeline import timeline
from expert_router.runs.assembly import Recipe
from expert_router.runs.batch import Batch, local_worker, refuse_unusable
from expert_router.runs.case_runner import CaseInProgress
from expert_router.runs.config import read_config
from expert_router.runs.estimate import estimate_usage
from expert_router.runs.folder import RunFolder
from expert_router.runs.info import RunInfo, hashes_of
from expert_router.runs.models import open_models
from expert_router.runs.run import Run
from expert_router.runs.strategies import OwnParts
from expert_router.runs.versions import versions

if TYPE_CHECKING:
    from expert_router.runs.consultation import Consultation

PathLike = str | os.PathLike[str]


class ExpertRouter:
    """A panel of specialists, a few of whom are consulted at each stage of a case.

    Args:
        model: A LiteLLM model name or a LangChain chat model. Without one, knowledge experts answer.
        api_base: The address of the model's server, if it is not the provider's own.
        conclusion_model: Another model for the conclusion.
        conclusion_api_base: The address of its server.
        judge_model: A LiteLLM model that scores a run's conclusions, in place of the default ClinFEScore.
        judge_api_base: The address of its server.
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
        seek: Whether the panel must ask for its evidence, or a `Seeking` with the budget and the guards.
        source: Makes your own `EvidenceSource` from a case.
        router: Your own `Router`, in place of a strategy.
        experts: Your own `Expert`s. Each joins the panel, or replaces the one with its id.
        concurrency: The most model requests in flight at once.
        limits: Caps on calls and cost, pace, time-outs and prices.
        tracing: Whether LangSmith may trace the graph, case text included, if the shell asks for that.

    Raises:
        InputError: A setting cannot be used.
    """

    def __init__(
        self,
        model: "Model | None" = None,
        *,
        api_base: str | None = None,
        conclusion_model: "Model | None" = None,
        conclusion_api_base: str | None = None,
        judge_model: str | None = None,
        judge_api_base: str | None = None,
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
        seek: bool | Seeking | Mapping[str, Any] = False,
        source: SourceOpener | None = None,
        router: Router | None = None,
        experts: Sequence[Expert] = (),
        concurrency: int = 8,
        limits: Limits | Mapping[str, Any] | None = None,
        tracing: bool = False,
    ) -> None:
        if not isinstance(tracing, bool):
            raise InputError(f"tracing is {tracing!r}: it should be true or false, without quotes.")
        if not isinstance(limits, Limits | Mapping | None):
            raise InputError(f"limits is {limits!r}: it should be a Limits, or a table of its fields.")
        if not isinstance(concurrency, int) or concurrency < 1:
            raise InputError(f"concurrency is {concurrency!r}: it should be a whole number of at least 1.")
        chosen = {
            "experts": (model, api_base),
            "conclusion": (conclusion_model, conclusion_api_base),
            "judge": (judge_model, judge_api_base),
        }
        self._transports = transports = open_models(chosen, images)
        self._limits, self._concurrency = Limits.checked(**dict(limits or {})), concurrency
        check_prices(transports, self._limits)
        own = OwnParts(router, experts, None if isinstance(memory, bool) else memory, source)
        self.settings = Settings.checked(
            **{
                f"{prefix}{key}": value
                for use, prefix in (("experts", ""), ("conclusion", "conclusion_"))
                if use in transports
                for key, value in (("model", transports[use].name), ("api_base", transports[use].address))
            },
            strategy=strategy,
            top_k=top_k,
            memory=memory is not False,
            images=images,
            stop_after=stop_after,
            one_stage=one_stage,
            leads=leads,
            max_calls_per_case=max_calls_per_case,
            seed=seed,
            seek=(Seeking() if seek else None) if isinstance(seek, bool) else seek,
            own_parts=own.names(),
        )
        """The choices that change answers."""
        listed = [
            *load_profiles(Path(profiles) if profiles else None),
            *(expert.profile for expert in experts),
        ]
        roster = list({profile.id: profile for profile in listed}.values())
        self._recipe = Recipe(
            self.settings, roster, Path(knowledge).resolve() if knowledge else None, own, tracing
        )
        self._room, self._roster = self._recipe.build()
        self._open_gate = partial(Gate, transports, concurrency, self._limits)
        self._gate = self._open_gate()

    @classmethod
    def from_toml(cls, path: PathLike, **overrides: Any) -> Self:
        """A router with the settings in a TOML file, whose keys are the arguments above."""
        known = inspect.signature(cls).parameters.keys() - {"router", "experts", "source"}
        settings = read_config(Path(path), known)
        limits = settings.get("limits", {}) | dict(overrides.get("limits") or {})
        seek = settings.get("seek")
        settings |= overrides
        if isinstance(seek, dict) and overrides.get("seek", False) is not False:
            settings["seek"] = seek | ({} if overrides["seek"] is True else dict(overrides["seek"]))
        settings["limits"] = limits
        return cls(**settings)

    def _checked(self, cases: Iterable[Case]) -> list[Case]:
        cases = list(cases)
        refuse_unusable(cases)
        if self.settings.one_stage and any(case.record for case in cases):
            raise InputError("An admission is decided at three times, so it cannot be run with one_stage.")
        unseen = [c.id for c in cases if any(not item.text for stage in c.stages for item in stage.evidence)]
        if unseen and not self.settings.images:
            warnings.warn(
                f"Case {unseen[0]} has an image without text, which nobody sees while images are off.",
                stacklevel=3,
            )
        return cases

    def _start(self, case: Case) -> CaseInProgress:
        return CaseInProgress(self._checked([case])[0], self._room, self._gate)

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

    def consultation(self, path: PathLike) -> "Consultation":
        """Open a live case in the SQLite file `path`, or go on with the one that is there."""
        from expert_router.runs.consultation import Consultation

        return Consultation(Path(path).expanduser(), self._room, self._open_gate)

    def _batch(self, cases: list[Case], folder: RunFolder) -> Batch:
        info = RunInfo(settings=self.settings, versions=versions(self._roster), known_cases=hashes_of(cases))
        return Batch(folder, cases, info)

    def estimate(self, cases: Iterable[Case], out: PathLike | None = None) -> Usage:
        """Roughly what `run` would spend, without sending anything. Cases finished in `out` are left out."""
        cases = self._checked(cases)
        waiting = self._batch(cases, RunFolder(Path(out).expanduser())).waiting if out else cases
        return wait_for(estimate_usage(waiting, self._room, self._transports, self._limits))

    def run(
        self,
        cases: Iterable[Case],
        out: PathLike,
        *,
        cache: bool | PathLike = True,
        scheduler: str | None = None,
        progress: bool = True,
        explain: bool = False,
    ) -> Run:
        """Work through many cases in the run folder `out`, and score the results. Run it again to resume.

        A case that fails is recorded with its cause, and the run goes on.

        Args:
            cache: Whether replies are kept in the folder and used again, or a file that runs can share.
            scheduler: The address of a Dask scheduler whose workers take the cases.
            progress: Show a bar, and print the closing table.
            explain: Print who was consulted on each case, and why.

        Raises:
            LimitError: The next request could pass a cap.
            ModelError: The model cannot be used at all.
        """
        cases, folder = self._checked(cases), RunFolder(Path(out).expanduser())
        with folder.held(), ExitStack() as opened:
            batch = self._batch(cases, folder)
            batch.begin()
            gate = self._gate_for(folder, cache, opened)
            waits = self.settings.model or self.settings.conclusion_model or self._recipe.own.names()
            worker, at_once = local_worker(self._room, gate), self._concurrency if waits else 1
            if scheduler and batch.waiting:
                from expert_router.runs.cluster import cluster_worker

                worker, threads = opened.enter_context(
                    cluster_worker(scheduler, self._recipe, versions(self._roster), gate)
                )
                at_once = max(threads, self._concurrency)
            with showing_progress(len(cases), len(cases) - len(batch.waiting), progress) as advance:
                batch.work(worker, at_once, gate, advance)
            run = self._scored(Run(folder.path), folder, gate)
        for result in folder.results() if explain else ():
            Console().print(timeline(result))
        if progress:
            Console().print(summary_tables(run.summary))
        return run

    def _gate_for(self, folder: RunFolder, cache: bool | PathLike, opened: ExitStack) -> Gate:
        if not self._transports:
            return self._gate
        ledger = opened.enter_context(closing(Ledger(folder.calls_file)))
        file = folder.calls_file if isinstance(cache, bool) else Path(cache).expanduser()
        return self._open_gate(ledger, opened.enter_context(closing(ReplyCache(file))) if cache else None)

    def _scored(self, run: Run, folder: RunFolder, gate: Gate) -> Run:
        judge = self._transports.get("judge")
        scorer = shared_scorer(model=judge.name, api_base=judge.address) if judge else shared_scorer()
        is_current = folder.summary_file.exists() and run.summary.score_signature == scorer.signature
        if not is_current or (judge and any(grade.is_unscored for grade in run.grades)):
            account = Account(gate)
            try:
                with charged_to(account):
                    run.rescore(scorer)
            finally:
                wait_for(gate.close(wait=True))
                gate.forget(account.unusable)
        return run
