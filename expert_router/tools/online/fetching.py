"""One request: paced, tried again, and bounded in time and size."""

import asyncio
import ssl
import time
import zlib
from collections.abc import Awaitable, Callable
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from importlib.metadata import version

import httpx

from expert_router.tools.online.addresses import Origin
from expert_router.tools.online.pace import pace_of
from expert_router.tools.tool import ToolError

SECONDS = 20.0
"""For one try, from looking up the name to the last byte."""
MAX_BYTES = 10 * 2**20
TRIES = 3
FIRST_PAUSE = 1.0


async def fetch(
    send: Callable[[], Awaitable[httpx.Response]], origin: Origin, rate: float, name: str
) -> httpx.Response:
    """The first answer that is not a passing fault, whatever its status."""
    pace = pace_of(origin)
    for tried in range(TRIES):
        await asyncio.sleep(FIRST_PAUSE * tried)
        await pace.wait(rate, name)
        try:
            async with asyncio.timeout(SECONDS):
                response = await send()
        except TimeoutError:
            raise ToolError(f"{name} did not answer within {SECONDS:g} seconds. Go on without it.") from None
        except (httpx.TransportError, OSError) as error:
            fault = f"could not be reached ({type(error).__name__})"
        else:
            status = response.status_code
            if status != httpx.codes.TOO_MANY_REQUESTS and not response.is_server_error:
                return response
            fault = f"is {'failing' if response.is_server_error else 'busy'} (HTTP {status})"
            pace.rest(max(FIRST_PAUSE, _asked_pause(response.headers.get("Retry-After", ""))))
    raise ToolError(f"{name} {fault}, after {TRIES} tries. Go on without it.")


async def exchange(request: httpx.Request, name: str, proxy: str | None = None) -> httpx.Response:
    """Through a bare transport, since a client would log the address, keep cookies and add credentials."""
    request.headers.update({"User-Agent": _user_agent(), "Accept-Encoding": "gzip"})
    async with httpx.AsyncHTTPTransport(await asyncio.to_thread(_tls), proxy=proxy) as transport:
        response = await transport.handle_async_request(request)
        body = bytearray()
        try:
            async for chunk in response.aiter_raw():
                body += chunk
                _check_size(len(body), name)
        finally:
            await response.aclose()
    content = _unpacked(bytes(body), response.headers.pop("Content-Encoding", "identity").lower(), name)
    return httpx.Response(response.status_code, headers=response.headers, content=content)


def _unpacked(body: bytes, encoding: str, name: str) -> bytes:
    if encoding == "identity" or not body:
        return body
    # httpx would unpack it without a bound.
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        content = unpacker.decompress(body, MAX_BYTES + 1)
    except zlib.error:
        content = b""
    _check_size(len(content), name)
    if not unpacker.eof:
        raise ToolError(f"{name} sent an answer that cannot be unpacked.")
    return content


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise ToolError(f"{name} sent over {MAX_BYTES // 2**20} MiB, which is too much to read.")


def _asked_pause(retry_after: str) -> float:
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else float(retry_after)
    except (ValueError, OverflowError):
        return 0.0


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@cache
def _user_agent() -> str:
    return f"expert-router/{version('expert-router')}"
