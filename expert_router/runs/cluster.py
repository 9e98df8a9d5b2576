"""Running cases on a Dask cluster.

Workers run the graph. Every model request and tool call comes back to the process that owns the run folder,
and leaves through its one gate. So limits, cache and ledger need no sharing, and no key reaches a worker.
"""

import asyncio
import contextvars
import io
import json
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from expert_router.core import errors
from expert_router.core.background import compute_aside, start_in_background, wait_for
from expert_router.core.case import Case
from expert_router.core.protocols import Profile
from expert_router.core.results import Result
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.callbacks import traced_if
from expert_router.llm.faults import PromptTooLongError, SchemaRefusedError, ToolsRefusedError
from expert_router.llm.transport import Reply, Request
from expert_router.memory.aids import Aids, aided_by
from expert_router.runs.as_run import as_run
from expert_router.runs.batch import Worker
from expert_router.runs.case_runner import CaseInProgress, CaseRunner, result_of
from expert_router.runs.info import differences
from expert_router.runs.models import with_secrets_hidden
from expert_router.runs.versions import versions
from expert_router.tools.calling import ToolReply, ToolRequest
from expert_router.tools.gate import ToolGate

try:
    import cloudpickle
    import distributed
except ImportError as error:
    raise errors.InputError(
        'A scheduler needs Dask. In the clone, run: pip install -c constraints.txt ".[dask]"'
    ) from error

_ERRORS = {
    kind.__name__: kind
    for kind in (
        errors.LimitError,
        PromptTooLongError,
        SchemaRefusedError,
        ToolsRefusedError,
        errors.StorageError,
        errors.UnavailableError,
    )
}
_HEARTBEAT = 2.0

_runners: dict[str, CaseRunner] = {}
_building = threading.Lock()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """A user's own expert carries its profile, headers and all."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Profile):
            return _profile_of, (type(value), dict(with_secrets_hidden(value)))
        return super().reducer_override(value)


def _profile_of(kind: type[Profile], fields: dict[str, Any]) -> Profile:
    return kind.model_construct(**fields)


def _packed(runner: CaseRunner) -> bytes:
    stream = io.BytesIO()
    _Packer(stream).dump((runner.built_from, versions(runner)))
    return stream.getvalue()


def _put(client: Any, name: str, text: str) -> None:
    """The scheduler keeps a queue, and the case text in it, until every handle on it is closed."""
    with closing(distributed.Queue(name, client)) as queue:
        queue.put(text)


class _Relay:
    """On a worker: hands each request to the owner of the run."""

    def __init__(self, run: str) -> None:
        self._client: Any = distributed.get_client()
        self._run, self._attempt = run, uuid.uuid4().hex
        self._waiters = ThreadPoolExecutor(32)

    async def call(self, request: Request, account: Account) -> Reply:
        return Reply(**await self._relayed({"request": asdict(request)}, account))

    async def use(self, request: ToolRequest, account: Account) -> ToolReply:
        return ToolReply(**await self._relayed({"tool": request.model_dump(mode="json")}, account))

    async def _relayed(self, asked: dict[str, Any], account: Account) -> Any:
        purpose = {"case_id": account.case_id, "stage": account.stage, "most_calls": account.most_calls}
        message = {
            "attempt": self._attempt,
            "account": purpose,
            **asked,
            "answer": uuid.uuid4().hex,
        }
        answer = await asyncio.get_running_loop().run_in_executor(self._waiters, self._exchange, message)
        # Answers to parallel experts come in any order, each with the case's total when it was sent.
        account.usage = max(
            account.usage,
            Usage(**answer["usage"]),
            key=lambda usage: (usage.calls, usage.prompt_tokens, usage.tool_calls),
        )
        if "error" in answer:
            raise _ERRORS.get(answer["error"], errors.ModelError)(answer["message"])
        return answer["reply"]

    def _exchange(self, message: dict[str, Any]) -> Any:
        answers: Any = distributed.Queue(message["answer"], self._client)
        _put(self._client, self._run, json.dumps(message))
        # With the queue's own time-out, the scheduler would log a traceback at every heartbeat.
        answer = asyncio.run_coroutine_threadsafe(
            answers.get(asynchronous=True), self._client.loop.asyncio_loop
        )
        try:
            while True:
                with suppress(TimeoutError):
                    return json.loads(answer.result(_HEARTBEAT))
                if self._is_abandoned():
                    raise errors.UnavailableError("The process that owns the run has gone.")
        finally:
            answer.cancel()
            answers.close()

    def _is_abandoned(self) -> bool:
        """The scheduler drops a client's tasks when it leaves, but cannot stop one that is running."""
        return not self._client.run_on_scheduler(_has_client, self._run)


def _has_client(owner: str, dask_scheduler: Any = None) -> bool:
    return any(owner in name for name in dask_scheduler.clients)


def _work_on(case: str, run: str, packed: bytes) -> tuple[str, list[str]]:
    with _building:
        if run not in _runners:
            built_from, expected = pickle.loads(packed)
            runner = CaseRunner(built_from)
            if changed := differences(runner.settings, expected, runner.settings, versions(runner)):
                raise errors.InputError(f"A worker would give other answers, since there {changed}.")
            _runners.clear()
            _runners[run] = runner
        runner = _runners[run]
    working = CaseInProgress(Case.model_validate_json(case), runner, _Relay(run))
    return wait_for(working.finish_or_fail()).model_dump_json(), working.account.unusable


class _RequestServer:
    """In the owner of the run: answers the workers' requests through the gate."""

    def __init__(self, client: Any, run: str, gate: ToolGate, runner: CaseRunner) -> None:
        self._client, self._gate, self._runner = client, gate, runner
        self._requests: Any = distributed.Queue(run, client)
        self._accounts: dict[str, tuple[str, Account]] = {}
        self._aids: dict[str, Callable[[], Aids]] = {}
        self.is_open = True

    def listen(self) -> None:
        # A lost scheduler is reported by the cases that wait on it.
        with suppress(OSError, CancelledError), closing(self._requests):
            while message := self._requests.get():
                start_in_background(self._answer(json.loads(message)))

    def close(self) -> None:
        self.is_open = False
        if self._client.status == "running":
            with suppress(OSError, CancelledError):
                self._requests.put("")

    def expect(self, case: Case) -> None:
        self._aids[case.id] = cache(partial(self._runner.aids.for_case, case))

    def settle(self, case_id: str) -> None:
        self._aids.pop(case_id, None)
        self._accounts.pop(case_id, None)

    async def _reply(self, message: dict[str, Any], account: Account) -> dict[str, Any]:
        if "tool" not in message:
            return asdict(await self._gate.call(Request(**message["request"]), account))
        if (aids := self._aids.get(str(account.case_id))) is None:
            raise errors.ModelError("The case has ended.")
        with aided_by(await compute_aside(aids)):
            return (await self._gate.use(ToolRequest(**message["tool"]), account)).model_dump(mode="json")

    async def _answer(self, message: dict[str, Any]) -> None:
        case_id = message["account"]["case_id"]
        # A case whose worker died starts afresh elsewhere, on a new account.
        if self._accounts.get(case_id, ("",))[0] != message["attempt"]:
            self._accounts[case_id] = (message["attempt"], Account())
        _, account = self._accounts[case_id]
        vars(account).update(message["account"])
        answer: dict[str, Any]
        try:
            if not self.is_open:
                raise errors.UnavailableError("The run has ended.")
            # Out here, a LangChain model would obey the shell's tracing variables.
            with traced_if(self._runner.built_from.spec.tracing):
                answer = {"reply": await self._reply(message, account)}
        except errors.ExpertRouterError as error:
            answer = {"error": type(error).__name__, "message": str(error)}
        answer["usage"] = account.usage.model_dump()
        await asyncio.to_thread(_put, self._client, message["answer"], json.dumps(answer))


@contextmanager
def cluster_worker(address: str, runner: CaseRunner, gate: ToolGate) -> Iterator[tuple[Worker, int]]:
    """Yields what works a case on the cluster, and how many cases keep its threads busy."""
    run = f"expert-router-{uuid.uuid4().hex}"
    try:
        client: Any = distributed.Client(address, timeout=10, name=run, set_as_default=False)
    except (OSError, ValueError) as error:
        raise errors.InputError(f"No Dask scheduler answers at {address}: {error}") from error
    packed = _packed(runner)
    server = _RequestServer(client, run, gate, runner)
    # The context holds the caller's LangChain callbacks and configuration.
    listener = threading.Thread(target=contextvars.copy_context().run, args=[server.listen], daemon=True)
    listener.start()

    async def work(case: Case) -> tuple[Result, list[str]]:
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        server.expect(case)
        future = client.submit(_work_on, case.model_dump_json(), run, packed, pure=False)
        future.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
        await done.wait()
        try:
            result, unusable = await asyncio.to_thread(future.result)
        except distributed.KilledWorker:
            status = "failed: it killed every worker that took it"
            return result_of(as_run(case, runner.settings), status=status), []
        except CancelledError as error:
            raise errors.UnavailableError(
                f"The Dask scheduler at {address} was lost, or cancelled a case. Run again to resume."
            ) from error
        finally:
            server.settle(case.id)
        return Result.model_validate_json(result), unusable

    try:
        yield work, 2 * sum(client.nthreads().values())
    finally:
        server.close()
        listener.join(_HEARTBEAT)
        client.close()
