"""The one place where requests leave: cache, caps, pace, retries and the ledger."""

import asyncio
import random
import time
from collections.abc import Mapping
from dataclasses import replace

from expert_router.core.errors import ExpertRouterError, InputError, ModelError, UnavailableError
from expert_router.core.limits import Limits
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.budget import Budget, dollars, most_it_can_cost
from expert_router.llm.cache import ReplyCache, cache_key
from expert_router.llm.faults import PassingError, SchemaRefusedError, as_model_error
from expert_router.llm.ledger import Ledger, Outcome
from expert_router.llm.transport import Price, Reply, Request, Transport

_TRIES, _TRIES_TO_CONNECT = 9, 4
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 20.0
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
        self._last_sent = -float("inf")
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
        time_left, refused = 3 * self._limits.timeout + 60, 0
        for retry in range(_TRIES):
            sending = await self._dispatch(
                request, transport, account, key, retry, min(self._limits.timeout, time_left)
            )
            started = time.monotonic()
            try:
                # A sibling's error cancels this task. The reply must reach the cache all the same.
                return await asyncio.shield(sending)
            except SchemaRefusedError:
                account.usage += Usage(retries=1)
                raise
            except PassingError as fault:
                refused = 0 if fault.connected else refused + 1
                pause = max(fault.wait, min(_FIRST_PAUSE * 2**retry, _LONGEST_PAUSE) * random.uniform(0.5, 1))
                time_left -= time.monotonic() - started + pause
                is_silent = (
                    self._faults_in_a_row >= _FAULTS_WITHOUT_AN_ANSWER
                    and retry + 1 >= _FAULTS_OF_A_DEAD_SERVER
                )
                if refused >= _TRIES_TO_CONNECT or is_silent:
                    raise UnavailableError(f"{fault} (no answer in {retry + 1} tries)") from fault
                cause = f"{fault} (given up after {retry + 1} tries)"
            if retry + 1 == _TRIES or time_left <= 0:
                break
            await asyncio.sleep(pause)
        raise ModelError(cause)

    async def _dispatch(
        self, request: Request, transport: Transport, account: Account, key: str, retry: int, timeout: float
    ) -> asyncio.Task[Reply]:
        """Wait for a slot, the budget and the pace, then start the request."""
        price = model_price(transport, self._limits)
        at_most = most_it_can_cost(request, price, self._limits.max_tokens) if price else 0.0
        await self._slots.acquire()
        try:
            async with self._turn:
                if pace := self._limits.requests_per_minute:
                    await asyncio.sleep(self._last_sent + 60 / pace - time.monotonic())
                await self._budget.reserve(at_most)
                self._last_sent = time.monotonic()
            try:
                account.check_cap()
                entry = (
                    self._ledger.open_entry(request, transport.name, account, retry, at_most)
                    if self._ledger
                    else 0
                )
            except ExpertRouterError:
                self._budget.settle(at_most, 0, was_sent=False)
                raise
        except BaseException:
            self._slots.release()
            raise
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
                outcome: Outcome = "answered" if isinstance(answer, Reply) else "failed"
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
        except (
            Exception
        ) as error:  # Each provider raises its own kinds, and only the passing ones are retried.
            return as_model_error(error, transport.name, request.schema is not None)

    def _cost(self, reply: Reply, transport: Transport) -> float | None:
        if not reply.prompt_tokens:
            return None
        price = self._limits.prices.get(transport.name)
        return dollars(price, reply.prompt_tokens, reply.completion_tokens) if price else reply.cost
