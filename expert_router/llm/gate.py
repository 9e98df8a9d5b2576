"""The one place where requests leave: cache, caps, pace, retries and the ledger."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace

import tenacity
from aiolimiter import AsyncLimiter

from expert_router.core.errors import InputError, ModelError, UnavailableError
from expert_router.core.settings import Limits
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.budget import Budget, dollars, most_it_can_cost
from expert_router.llm.cache import ReplyCache, cache_key
from expert_router.llm.faults import PassingError, SchemaRefusedError, as_model_error
from expert_router.llm.ledger import CallOutcome, Ledger
from expert_router.llm.transport import Price, Reply, Request, Transport

_TRIES, _TRIES_TO_CONNECT = 9, 4
_PAUSE = tenacity.wait_exponential(0.125, max=10) + tenacity.wait_random_exponential(0.125, max=10)
"""Half to the whole of a pause that doubles from a quarter of a second to 20."""
_FAULTS_OF_A_DEAD_SERVER, _FAULTS_WITHOUT_AN_ANSWER = 5, 30
"""It is taken for dead when one call has failed so often, and so many faults have passed with no answer."""


def model_price(transport: Transport, limits: Limits) -> Price | None:
    return limits.prices.get(transport.name) or transport.price()


def check_prices(transports: Mapping[str, Transport], limits: Limits) -> None:
    if strangers := limits.prices.keys() - {transport.name for transport in transports.values()}:
        raise InputError(f"There is a price for {min(strangers)!r}, which is not one of the models in use.")
    for transport in transports.values():
        if limits.max_cost is not None and model_price(transport, limits) is None:
            raise InputError(
                f"max_cost needs the price of {transport.name}, which is unknown. "
                "Give one with --price, or as prices={model: (read, written)} in the limits."
            )


class Gate:
    def __init__(
        self,
        transports: Mapping[str, Transport],
        concurrency: int,
        limits: Limits,
        ledger: Ledger | None = None,
        cache: ReplyCache | None = None,
    ) -> None:
        self._transports, self._limits, self._ledger, self._cache = transports, limits, ledger, cache
        self._budget = (
            Budget(limits, ledger.paid().calls, ledger.dollars_at_most()) if ledger else Budget(limits)
        )
        self._slots, self._turn = asyncio.Semaphore(concurrency), asyncio.Lock()
        # A bucket of one request spaces them evenly, where a minute's worth would leave in a burst.
        self._pace = AsyncLimiter(1, 60 / limits.requests_per_minute) if limits.requests_per_minute else None
        self._in_flight: set[asyncio.Task[Reply]] = set()
        self._faults_in_a_row = 0

    async def call(self, request: Request, account: Account) -> Reply:
        transport = self._transports[request.model]
        key = cache_key(request, transport, self._limits.max_tokens)
        if self._cache and (reply := self._cache.get(key)):
            account.check_cap()
            account.usage += Usage(calls=1, cached=1)
            if self._ledger:
                self._ledger.close_entry(
                    self._ledger.open_entry(request, transport.name, account, 0, 0), "cached", reply, 0, 0
                )
        else:
            reply = await self._with_retries(request, transport, account, key)
        account.usage += Usage(
            prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens, cost=reply.cost
        )
        return reply

    def forget(self, keys: list[str]) -> None:
        if self._cache:
            self._cache.forget(keys)

    async def close(self, *, wait: bool) -> None:
        """Requests in flight are paid for, so they are worth waiting for unless the user wants out."""
        for task in () if wait else self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def _with_retries(
        self, request: Request, transport: Transport, account: Account, key: str
    ) -> Reply:
        faults: list[PassingError] = []
        # The clock of tenacity's own deadline would count the wait for a slot, the budget and the pace.
        time_left = 3 * self._limits.timeout + 60
        tries = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            wait=lambda state: max(faults[-1].wait, _PAUSE(state)),
            stop=lambda state: len(faults) == _TRIES or state.idle_for + state.upcoming_sleep >= time_left,
        )
        with suppress(tenacity.RetryError):
            async for attempt in tries:
                timeout = min(self._limits.timeout, time_left - attempt.retry_state.idle_for)
                sending = await self._dispatch(request, transport, account, key, len(faults), timeout)
                started = time.monotonic()
                with attempt:
                    try:
                        # A sibling's error cancels this task. The reply must reach the cache all the same.
                        return await asyncio.shield(sending)
                    except SchemaRefusedError:
                        account.usage += Usage(retries=1)
                        raise
                    except PassingError as fault:
                        faults.append(fault)
                        time_left -= time.monotonic() - started
                        self._check_alive(faults)
                        raise
        raise ModelError(f"{faults[-1]} (given up after {len(faults)} tries)")

    def _check_alive(self, faults: list[PassingError]) -> None:
        refused = sum(not fault.connected for fault in faults[-_TRIES_TO_CONNECT:])
        if refused == _TRIES_TO_CONNECT or (
            self._faults_in_a_row >= _FAULTS_WITHOUT_AN_ANSWER and len(faults) >= _FAULTS_OF_A_DEAD_SERVER
        ):
            raise UnavailableError(f"{faults[-1]} (no answer in {len(faults)} tries)")

    async def _dispatch(
        self, request: Request, transport: Transport, account: Account, key: str, retry: int, timeout: float
    ) -> asyncio.Task[Reply]:
        """Wait for a slot, the budget and the pace, then start the request."""
        price = model_price(transport, self._limits)
        longest = transport.longest_reply(self._limits.max_tokens)
        at_most = most_it_can_cost(request, price, longest) if price else 0.0
        with ExitStack() as unless_sent:
            await self._slots.acquire()
            unless_sent.callback(self._slots.release)
            async with self._turn:
                await self._budget.reserve(at_most)
                unless_sent.callback(self._budget.settle, at_most, 0, was_sent=False)
                if self._pace:
                    await self._pace.acquire()
            account.check_cap()
            ledger = self._ledger
            entry = ledger.open_entry(request, transport.name, account, retry, at_most) if ledger else 0
            unless_sent.pop_all()
        account.usage += Usage(calls=1, retries=retry > 0)
        task = asyncio.create_task(self._send(request, transport, key, entry, at_most, timeout))
        self._in_flight.add(task)
        task.add_done_callback(self._landed)
        return task

    def _landed(self, task: asyncio.Task[Reply]) -> None:
        self._in_flight.discard(task)
        self._slots.release()
        if not task.cancelled():
            task.exception()  # Whoever awaited it may be gone, and asyncio would print it.

    async def _send(
        self, request: Request, transport: Transport, key: str, entry: int, at_most: float, timeout: float
    ) -> Reply:
        started, spent = time.monotonic(), at_most
        try:
            answer = await self._attempt(request, transport, timeout)
            if isinstance(answer, Reply):
                answer = replace(answer, key=key, cost=self._cost(answer, transport))
                spent, self._faults_in_a_row = at_most if answer.cost is None else answer.cost, 0
                if self._cache:
                    self._cache.put(answer)
            elif isinstance(answer, PassingError):
                spent = at_most if answer.may_be_billed else 0.0
                self._faults_in_a_row += not answer.is_throttling
            else:
                spent = 0.0
            if self._ledger:
                outcome: CallOutcome = "answered" if isinstance(answer, Reply) else "failed"
                self._ledger.close_entry(entry, outcome, answer, spent, time.monotonic() - started)
        finally:
            self._budget.settle(at_most, spent)
        if isinstance(answer, Reply):
            return answer
        raise answer

    async def _attempt(self, request: Request, transport: Transport, timeout: float) -> Reply | ModelError:
        try:
            # The libraries' own time-outs are for each read, which a dripping reply never trips.
            async with asyncio.timeout(timeout):
                return await transport.send(request, self._limits.max_tokens)
        except TimeoutError:
            return PassingError(
                f"{transport.name} gave no whole reply in {timeout:g} seconds.", may_be_billed=True
            )
        except ModelError as error:
            return error
        except Exception as error:  # A reply of a strange shape, or a callback that raises.
            return as_model_error(error, transport.name, request.schema is not None)

    def _cost(self, reply: Reply, transport: Transport) -> float | None:
        if not reply.prompt_tokens:
            return None
        price = self._limits.prices.get(transport.name)
        return dollars(price, reply.prompt_tokens, reply.completion_tokens) if price else reply.cost
