"""Fetching a page that anyone may have written, without being led to a private address.

Pages never go through a proxy, which could resolve a name to another number than the one checked. Where a
proxy is the only way out, searching works and opening fails. `robots.txt` is not read.
"""

import asyncio
import socket
from contextlib import suppress
from functools import partial

import httpx

from expert_router.tools.online.addresses import Origin, is_public, may_open, origin_of
from expert_router.tools.online.fetching import exchange, fetch
from expert_router.tools.online.service import Service
from expert_router.tools.tool import ToolError

MAX_REDIRECTS = 5
_RATE, _TO_CONNECT = 2.0, 6.0
_NAME = "The page's server"
_ACCEPT = "text/html, application/xhtml+xml, text/plain;q=0.8, application/pdf;q=0.8"
_PRIVATE = "The page is not at a public web address, so it is not opened. Try another result."


async def open_page(address: str, service: Service) -> tuple[httpx.Response, list[str]]:
    """The answer, and every address on the way to it."""
    route = [address]
    while len(route) <= MAX_REDIRECTS + 1:
        origin = origin_of(route[-1])
        if origin is None or not may_open(route[-1], service.address.base):
            raise ToolError(_PRIVATE)
        url = httpx.URL(route[-1])
        if origin == service.address.origin:
            send, rate = partial(exchange, _request(url), _NAME), service.rate
        else:
            send, rate = partial(_send_to_public, url, origin), _RATE
        response = await fetch(send, origin, rate, _NAME)
        if response.is_success:
            return response, route
        if not response.has_redirect_location:
            raise ToolError(f"{_NAME} refused (HTTP {response.status_code}). Try another result.")
        try:
            route.append(str(url.join(response.headers["Location"])))
        except (httpx.InvalidURL, ValueError):
            raise ToolError(_PRIVATE) from None
    raise ToolError(f"The page redirects more than {MAX_REDIRECTS} times. Try another result.")


async def _send_to_public(url: httpx.URL, origin: Origin) -> httpx.Response:
    """To the very number that was checked, since the name could resolve to another a moment later."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(
            origin.host, origin.port, type=socket.SOCK_STREAM
        )
    except (socket.gaierror, UnicodeError):
        raise ToolError("The page's host was not found. Try another result.") from None
    numbers = list(dict.fromkeys(str(place[0]) for *_, place in found))
    if not numbers or not all(map(is_public, numbers)):
        raise ToolError(_PRIVATE)
    for number in numbers[:-1]:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await exchange(_request(url, number), _NAME)
    return await exchange(_request(url, numbers[-1]), _NAME)


def _request(url: httpx.URL, number: str | None = None) -> httpx.Request:
    return httpx.Request(
        "GET",
        url.copy_with(host=number) if number else url,
        headers={"Host": url.netloc.decode("ascii"), "Accept": _ACCEPT},
        extensions={"sni_hostname": url.raw_host.decode("ascii"), "timeout": {"connect": _TO_CONNECT}},
    )
