"""The front over all the parts."""

import inspect
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rich.console import Console

from expert_router.core.assistant import assisted
from expert_router.core.background import await_in_background, wait_for
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.protocols import Router, SourceOpener
from expert_router.core.results import Result, StageResult
from expert_router.core.settings import PARAMS_SETTINGS, SETTABLE, Limits, Spec
from expert_router.core.usage import Usage
from expert_router.experts.profile import load_profiles
from expert_router.llm.cache import ReplyCache
from expert_router.llm.gate import check_prices
from expert_router.llm.models import Model
from expert_router.llm.params import checked_params
from expert_router.llm.server_watch import log_delay
from expert_router.report.progress import showing_progress
from expert_router.report.summary_table import summary_tables
from expert_router.report.timeline import timeline
from expert_router.runs.batch import Batch, local_worker
from expert_router.runs.call_files import open_cache, open_ledger
from expert_router.runs.case_checks import checked_cases, warn_of_fitted_cases
from expert_router.runs.case_runner import CaseInProgress, CaseRunner, PanelSpec, knowledge_of
from expert_router.runs.config import read_config
from expert_router.runs.corrections import as_first_run
from expert_router.runs.estimate import estimate_usage
from expert_router.runs.folder import RunFolder
from expert_router.runs.grading import graded
from expert_router.runs.identifiers import warn_of_identifiers
from expert_router.runs.info import RECORDS, RECORDS_VERSION, RunInfo, case_hash, withholding_hashes
from expert_router.runs.models import MODEL_SETTINGS, as_opened, open_models, with_secrets_hidden
from expert_router.runs.own_parts import OwnParts
from expert_router.runs.panel_tools import given_tools, open_panel_tools
from expert_router.runs.run import Run
from expert_router.runs.setting_checks import (
    check_model_settings,
    check_tool_settings,
    warn_of_unused_routing,
)
from expert_router.runs.tool_faults import warn_of_tool_faults
from expert_router.runs.tuning import read_tuning, split_library
from expert_router.runs.versions import (
    consultation_versions,
    plugged_in,
    stay_versions,
    versions,
)
from expert_router.text.encoder import load_encoder
from expert_router.tools.gate import ToolGate

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable
    from langgraph.graph.state import CompiledStateGraph

    from expert_router.runs.consultation import Consultation

PathLike = str | os.PathLike[str]
_MANY_AT_ONCE = 24
"""With so many requests in flight, one process cannot read and encode the evidence as well."""


class ExpertRouter:
    """A panel of specialists, a few of whom are consulted at each stage of a case.

    `model`, `conclusion_model` and `gatekeeper_model` can also be LangChain chat models, bound or wrapped.
    `memory` can be your own `Memory`, and `seek` a `Seeking` with the budget and the guards.
    `examples` can be anything that `load_cases` reads. `tools` can hold LangChain tools beside the names.

    A router can be pickled, and works in a forked child. Each process then counts its own caps.

    Raises:
        InputError: A setting cannot be used.

    Args:
        router: Your own `Router`, in place of a strategy.
        experts: Your own `Expert`s. Each joins the panel, or replaces the one with its id.
        source: Makes your own `EvidenceSource` from a case.
    """

    _keys_by_host = False

    def __init__(
        self,
        model: "Model | None" = None,
        *,
        router: Router | None = None,
        experts: Sequence[Any] = (),
        source: SourceOpener | None = None,
        **settings: Any,
    ) -> None:
        inspect.signature(ExpertRouter).bind(**settings)
        settings["model"], memory = model, settings.get("memory", True)
        own = OwnParts(router, experts, None if isinstance(memory, bool) else memory, source)
        chat_models = {
            n: settings.pop(n) for n in MODEL_SETTINGS if not isinstance(settings.get(n), str | None)
        }
        settings |= {name: checked_params(settings.get(name), name) for name in PARAMS_SETTINGS}
        settings["library"], solved = split_library(settings.get("library"))
        self._tools = given_tools(settings.get("tools"))
        settings["tools"] = self._tools.recorded
        examples = settings.pop("examples", None)
        spec = Spec.checked(**settings | {"memory": memory is not False, "own_parts": own.names()})
        listed = [*load_profiles(spec.profiles, spec.extra_experts), *(expert.profile for expert in experts)]
        if source and (spec.gatekeeper_model or chat_models.get("gatekeeper_model") is not None):
            raise InputError("Your own source answers the requests, so leave out gatekeeper_model.")
        paths = {name: getattr(spec, name) for name in ("knowledge", "prompts", "routing")}
        spec = spec.model_copy(update={name: path.resolve() for name, path in paths.items() if path})
        self._given = (
            PanelSpec(
                spec, list({p.id: p for p in listed}.values()), own, read_tuning(spec, solved, examples)
            ),
            chat_models,
        )
        self._open()

    def _open(self) -> None:
        given, chat_models = self._given
        self._transports = open_models(given.spec, given.profiles, chat_models, self._keys_by_host)
        self._check_prices(given.spec.limits)
        # Only the transports hold secrets. The rest is stored, shown and sent to workers.
        spec = as_opened(given.spec, self._transports, chat_models)
        profiles = [with_secrets_hidden(profile) for profile in given.profiles]
        self._toolbox, plan = open_panel_tools(
            self._tools, spec, profiles, given.own, self._transports, knowledge_of(spec)
        )
        self._runner = CaseRunner(replace(given, spec=spec, profiles=profiles, tools=plan))
        check_model_settings(spec, self._transports)
        check_tool_settings(spec, plan, "library" in self._runner.aids.versions)
        warn_of_unused_routing(spec, given.tuning.routing)
        self._open_gate = partial(
            ToolGate, self._toolbox, self._transports, given.spec.concurrency, given.spec.limits
        )
        # A gate belongs to one event loop, and a forked child has its own.
        self._gate_of = lru_cache(lambda _process: self._open_gate())
        self.settings = self._runner.settings
        """The choices that change answers."""

    def _check_prices(self, limits: Limits) -> None:
        check_prices(self._transports, limits)

    def __getstate__(self) -> dict[str, Any]:
        opened = ("_transports", "_toolbox", "_runner", "_open_gate", "_gate_of")
        return {name: value for name, value in vars(self).items() if name not in opened}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_tools": given_tools(())} | state)
        self._open()

    @classmethod
    def from_toml(cls, path: PathLike, **overrides: Any) -> Self:
        """A router with the settings in a TOML file, whose keys are the arguments of `ExpertRouter`.

        `router`, `experts` and `source` cannot stand in it, and its paths count from its folder. `overrides`
        are arguments that take the place of the file's. Limits, seeking and parameters are overridden field
        by field.
        """
        return cls(**read_config(Path(path), overrides))

    @property
    def _withholds_by(self) -> tuple[str, ...]:
        """The fields of a case."""
        if self._runner.aids.versions:
            return ("article", "patient")
        return ("article",) if {"literature", "web"} & {*self._runner.built_from.tools.names} else ()

    def _checked(self, cases: Iterable[Case]) -> list[Case]:
        has_image_models = any(tool.gives_evidence for tool in self._toolbox.tools.values())
        return checked_cases(cases, self._runner.built_from, self._transports, has_image_models)

    def _start(self, case: Case) -> CaseInProgress:
        self._runner.risk_models_for(self._checked([case]))
        return CaseInProgress(case, self._runner, self._gate_of(os.getpid()))

    def diagnose(self, case: Case) -> Result:
        """Work through one case. It works inside a running event loop too, as in Jupyter.

        No reply is cached. An expert who gives no opinion is recorded in the `failures` of that stage, which
        goes on with the others.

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

    def as_runnable(self) -> "Runnable[Any, Any]":
        """A LangChain Runnable from a case to its `Result`. Its stream yields each stage first.

        The input is a `Case`, a dict of its fields, a text, or a list with a text for each stage.
        """
        from expert_router.runs.runnable import PanelRunnable

        return PanelRunnable(self._start, self._runner.built_from.spec.tracing)

    @property
    def graph(self) -> "CompiledStateGraph[Any, Any, Any, Any]":
        """A compiled LangGraph that reads the key `case` and writes `result`, to be a node in your own."""
        from expert_router.runs.runnable import panel_graph

        return panel_graph(self._start, self._runner.built_from.spec.tracing)

    def consultation(self, path: PathLike) -> "Consultation":
        """Open a live case in the SQLite file `path`, or go on with the one that is there.

        The file holds its own ledger and reply cache, so caps count over its whole life.

        Raises:
            InputError: The file was begun with other settings that change answers.
        """
        from expert_router.runs.consultation import Consultation

        own_versions = partial(consultation_versions, self._runner, self._transports)
        warn_of = partial(warn_of_identifiers, transports=self._transports)
        return Consultation(Path(path).expanduser(), self._runner, self._open_gate, own_versions, warn_of)

    @contextmanager
    def _batch(self, cases: list[Case], folder: RunFolder) -> Iterator[Batch]:
        parts = self._runner.built_from.own.by_role() | self._tools.by_role()
        with plugged_in(parts, self._transports) as own:
            known = versions(self._runner) | own | stay_versions(self._runner, cases)
            known |= {RECORDS: RECORDS_VERSION} if any(case.record for case in cases) else {}
            cases = as_first_run(cases, folder.corrections())
            hashes = {case.id: case_hash(case) for case in cases}
            warn_of_fitted_cases(hashes.values(), self._runner.built_from)
            tools = tuple(map(dict, self._runner.built_from.tools.definitions))
            withheld_by = withholding_hashes(cases, self._withholds_by)
            info = RunInfo(
                settings=self.settings,
                versions=known,
                known_cases=hashes,
                tools=tools,
                withheld_by=withheld_by,
            )
            yield Batch(folder, cases, info, self._runner.built_from.spec)

    def estimate(self, cases: Iterable[Case], out: PathLike | None = None) -> Usage:
        """Roughly what `run` would spend, without sending anything. Cases finished in `out` are left out.

        The prompts are the real ones, and the replies are taken to be of a usual length, with no hidden
        reasoning. Conversations and rounds of tools are counted at their longest, but `adaptive` may turn out
        dearer. What the cache holds of unfinished cases is not taken off.
        """
        cases = self._checked(cases)
        with self._batch(cases, RunFolder(Path(out).expanduser())) if out else nullcontext() as batch:
            return wait_for(estimate_usage(batch.waiting if batch else cases, self._runner, self._transports))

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

        A case that fails is recorded with its cause, and the run goes on. The next try keeps the finished
        cases, and takes up those that failed or that concluded without an expert who was woken. Replies come
        from the cache, so only a request that was in flight at a kill is paid for twice.

        Between tries, the limits, the concurrency, the cache, the scheduler and the judge may change, and the
        list of cases may be longer or shorter. Another `max_tokens` makes other requests, so unfinished cases
        then start afresh.

        Args:
            cases: As from `load_cases`.
            out: A new or empty folder, or that of an earlier try.
            cache: Whether replies are kept in the folder and used again, or a file that runs can share.
            scheduler: The address of a Dask scheduler whose workers take the cases.
            progress: Show a bar, and print the closing table.
            explain: Print who was consulted on each case, and why.

        Raises:
            InputError: The folder holds a run of other cases, settings, prompts or plug-ins, or is in use.
            LimitError: The next request could pass a cap.
            ModelError: The model cannot be used at all, or the first cases all fail alike.
        """
        cases, folder = self._checked(cases), RunFolder(Path(out).expanduser())
        run = self._run(cases, folder, cache, scheduler, progress)
        for result in folder.results() if explain else ():
            Console().print(timeline(result))
        if progress:
            Console().print(summary_tables(run.summary, run.info.versions))
        warn_of_tool_faults(folder)
        return run

    def _run(
        self,
        cases: list[Case],
        folder: RunFolder,
        cache: bool | PathLike,
        scheduler: str | None,
        progress: bool,
    ) -> Run:
        with folder.held(), self._batch(cases, folder) as batch, ExitStack() as opened:
            batch.begin()
            waits = self._transports.keys() - {"judge"} or self.settings.own_parts or self._toolbox.tools
            concurrency = self._runner.built_from.spec.concurrency
            at_once = concurrency if waits else 1
            if batch.waiting and not scheduler and at_once >= _MANY_AT_ONCE:
                opened.enter_context(assisted(self._runner.roster.knowledge))
                opened.enter_context(assisted(load_encoder()))
                at_once *= 2  # Or requests would wait for cases that are being read.
            gate = self._gate_for(folder, cache, opened)
            worker = local_worker(self._runner, gate)
            if scheduler and batch.waiting:
                from expert_router.runs.cluster import cluster_worker

                worker, threads = opened.enter_context(cluster_worker(scheduler, self._runner, gate))
                at_once = max(threads, concurrency)
            with showing_progress(len(cases), len(cases) - len(batch.waiting), progress) as (advance, notify):
                gate.notify = notify
                batch.work(worker, at_once, gate, advance)
            gate.notify = log_delay
            judge, judge_params = self._transports.get("judge"), self._given[0].spec.judge_params
            return graded(Run(folder.path), gate, judge, judge_params)

    def _gate_for(self, folder: RunFolder, cache: bool | PathLike, opened: ExitStack) -> ToolGate:
        if not self._transports and not self._toolbox.tools:
            return self._gate_of(os.getpid())
        ledger = opened.enter_context(closing(open_ledger(folder)))
        if not cache:
            return self._open_gate(ledger)
        replies = ReplyCache(folder.calls_file) if cache is True else open_cache(Path(cache).expanduser())
        return self._open_gate(ledger, opened.enter_context(closing(replies)))


def _name_each_setting(constructor: Any) -> None:
    """So that help() and editors show the settings as arguments."""
    *named, _ = inspect.signature(constructor).parameters.values()
    defaults = {name: field.default for name, field in SETTABLE.items()} | {"seek": False, "limits": None}
    defaults |= dict.fromkeys(PARAMS_SETTINGS)
    more = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
        if name != "model"
    ]
    constructor.__signature__ = inspect.Signature([*named, *more])
    described = "".join(f"\n    {name}: {field.description}" for name, field in SETTABLE.items())
    ExpertRouter.__doc__ = inspect.cleandoc(ExpertRouter.__doc__ or "") + described


_name_each_setting(ExpertRouter.__init__)
