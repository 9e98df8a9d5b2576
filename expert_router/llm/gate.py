"""The one place where requests leave: cache, caps, pace, retries and the ledger."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from aiolimiter import AsyncLimiter

from expert_router.core.errors import InputError, ModelError, UnavailableError
from expert_router.core.settings import Limits
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.budget import Budget, Spending, dollars, most_it_can_cost, total_spending
from expert_router.llm.cache import ReplyCache, cache_key
from expert_router.llm.cut_prompts import cut_error, lengthened
from expert_router.llm.faults import (
    NotFoundError,
    PassingError,
    SchemaRefusedError,
    UnreadableError,
    as_model_error,
)
from expert_router.llm.ledger import Ledger
from expert_router.llm.retries import until_answered
from expert_router.llm.server_watch import Notify, ServerWatch, log_delay
from expert_router.llm.transport import Price, Reply, Request, Transport

_ARE_YOU_THERE = [{"role": "user", "content": "Reply with the word OK."}]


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
        elsewhere: Sequence[Spending] = (),
    ) -> None:
        """`elsewhere` is what other runs have spent under the same caps."""
        self._transports, self._limits, self._ledger, self._cache = transports, limits, ledger, cache
        for transport in transports.values():
            transport.prepare()
        self._budget = Budget(
            limits, total_spending([*elsewhere, ledger.spending() if ledger else Spending()])
        )
        self._slots, self._turn = asyncio.Semaphore(concurrency), asyncio.Lock()
        # A bucket of one request spaces them evenly, where a minute's worth would leave in a burst.
        per_minute = limits.requests_per_minute
        self._spacing = AsyncLimiter(1, 60 / per_minute) if per_minute else None
        self._in_flight: set[asyncio.Task[Reply]] = set()
        self._dearest = dict.fromkeys(transports, 0.0)
        """A provider may report more than its list price allows for."""
        self.notify: Notify = log_delay
        watches = {
            (t.name, t.address): ServerWatch(t.name, limits.outage_wait, lambda *told: self.notify(*told))
            for t in transports.values()
        }
        self._servers = {use: watches[t.name, t.address] for use, t in transports.items()}

    async def call(self, request: Request, account: Account) -> Reply:
        transport, server = self._transports[request.model], self._servers[request.model]
        key = cache_key(request, transport, self._limits.max_tokens)
        reply = self._cache.get(key) if self._cache else None
        if reply and (reply.was_read_whole or not server.cut_prompts.suspects(request, reply)):
            account.check_cap()
            account.usage += Usage(calls=1, cached=1)
            if self._ledger:
                self._ledger.close_entry(
                    self._ledger.open_entry(request, transport.name, account, 0, 0), "cached", reply, 0, 0
                )
            _charge(account, reply)
            return reply
        with server.in_use():
            reply = await self._answer(request, account, key)
            _charge(account, reply)
            if not reply.was_read_whole:
                await self._check_read_whole(request, reply, account)
        return reply

    def forget(self, keys: list[str]) -> None:
        if self._cache:
            self._cache.forget(keys)

    async def close(self, *, wait: bool) -> None:
        """Requests in flight are paid for, so they are worth waiting for unless the user wants out."""
        for task in () if wait else self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def _answer(self, request: Request, account: Account, key: str) -> Reply:
        check = Request(request.model, "check", _ARE_YOU_THERE, None)
        return await until_answered(
            lambda retry: self._try(request, account, key, retry),
            lambda: self._try(check, _beside(account), "", 0),
            self._servers[request.model],
            self._limits.timeout,
        )

    async def _check_read_whole(self, request: Request, reply: Reply, account: Account) -> None:
        cuts = self._servers[request.model].cut_prompts
        if cuts.needs_no_proof(request, reply) or cuts.is_cut(
            request, reply, await self._answer(lengthened(request), _beside(account), "")
        ):
            raise cut_error(reply.prompt_tokens)
        if self._cache:
            self._cache.put(replace(reply, was_read_whole=True))

    async def _try(self, request: Request, account: Account, key: str, retry: int) -> Reply:
        """Wait for a slot, the budget and the pace, then send the request once."""
        transport = self._transports[request.model]
        price = model_price(transport, self._limits)
        longest = transport.longest_reply(self._limits.max_tokens)
        at_most = most_it_can_cost(request, price, longest) if price else 0.0
        at_most = max(at_most, self._dearest[request.model])
        with ExitStack() as unless_sent:
            await self._slots.acquire()
            unless_sent.callback(self._slots.release)
            async with self._turn:
                await self._budget.reserve(at_most)
                unless_sent.callback(self._budget.settle, at_most, None, counts=False)
                if self._spacing:
                    await self._spacing.acquire()
                await self._servers[request.model].wait_for_turn()
            if not retry:
                account.check_cap()
            ledger = self._ledger
            entry = ledger.open_entry(request, transport.name, account, retry, at_most) if ledger else 0
            unless_sent.pop_all()
        account.usage += Usage(calls=1, retries=retry > 0)
        task = asyncio.create_task(self._send(request, key, entry, at_most))
        self._in_flight.add(task)
        task.add_done_callback(self._landed)
        try:
            # A sibling's error cancels this task. The reply must reach the cache all the same.
            return await asyncio.shield(task)
        except SchemaRefusedError:
            account.usage += Usage(retries=1)
            raise

    def _landed(self, task: asyncio.Task[Reply]) -> None:
        self._in_flight.discard(task)
        self._slots.release()
        if not task.cancelled():
            task.exception()  # Whoever awaited it may be gone, and asyncio would print it.

    async def _send(self, request: Request, key: str, entry: int, at_most: float) -> Reply:
        server, started = self._servers[request.model], time.monotonic()
        cost, counts = None, True
        try:
            answer = await self._attempt(request)
            seconds = time.monotonic() - started
            if isinstance(answer, NotFoundError) and server.outage.was_ever_up:
                answer = PassingError(str(answer))
            if isinstance(answer, PassingError):
                answer.seconds, counts = seconds, seconds > answer.free_within
                server.failed(answer, started)
            elif not isinstance(answer, UnavailableError):
                server.answered(started)
            if isinstance(answer, Reply):
                cost = self._cost(answer, self._transports[request.model])
                if cost and cost > at_most > 0:
                    self._dearest[request.model] = max(cost, self._dearest[request.model])
                is_whole = not server.cut_prompts.suspects(request, answer)
                answer = replace(answer, key=key, cost=cost, was_read_whole=is_whole)
                if self._cache and key and is_whole:
                    self._cache.put(answer)
            elif not isinstance(answer, PassingError):
                counts = isinstance(answer, UnreadableError)
            if self._ledger:
                charged = (at_most if cost is None else cost) if counts else None
                self._ledger.close_entry(
                    entry, "answered" if isinstance(answer, Reply) else "failed", answer, charged, seconds
                )
        finally:
            self._budget.settle(at_most, cost, counts=counts)
        if isinstance(answer, Reply):
            return answer
        raise answer

    async def _attempt(self, request: Request) -> Reply | ModelError:
        transport, timeout = self._transports[request.model], self._limits.timeout
        try:
            # The libraries' own time-outs are for each read, which a dripping reply never trips.
            async with asyncio.timeout(timeout):
                return await transport.send(request, self._limits.max_tokens)
        except TimeoutError:
            return PassingError(
                f"{transport.name} gave no whole reply in {timeout:g} seconds. If it is slow, raise timeout.",
                free_within=0,
            )
        except ModelError as error:
            return error
        except Exception as error:  # A reply of a strange shape, or a callback that raises.
            return as_model_error(error, transport.name, request.schema is not None)

    def _cost(self, reply: Reply, transport: Transport) -> float | None:
        if not reply.prompt_tokens:
            return reply.cost or None
        price = self._limits.prices.get(transport.name)
        return dollars(price, reply.prompt_tokens, reply.completion_tokens) if price else reply.cost


def _charge(account: Account, reply: Reply) -> None:
    account.usage += Usage(
        prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens, cost=reply.cost
    )


def _beside(account: Account) -> Account:
    """A check of the server is in the ledger under its case, but is none of the calls that the case needs."""
    return Account(case_id=account.case_id, stage=account.stage)
