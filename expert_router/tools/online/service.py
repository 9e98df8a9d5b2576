"""A search service at an address that the user chose. It may be private, and may not redirect."""

import math
from base64 import b64encode
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.request import getproxies, proxy_bypass

import httpx
from pydantic import BaseModel, ValidationError

from expert_router.core.errors import InputError
from expert_router.llm.addresses import is_on_this_machine
from expert_router.tools.online.addresses import Origin, origin_of
from expert_router.tools.online.fetching import exchange, fetch
from expert_router.tools.online.pages import clipped
from expert_router.tools.tool import Options, ToolError

_Reply = TypeVar("_Reply", bound=BaseModel)


class RefusedError(ToolError):
    """The service would give the same answer to another try."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class ServiceAddress:
    """An address, apart from what in it may be a credential."""

    base: str
    origin: Origin
    login: str = field(repr=False)
    """Its user and password, as Basic authentication writes them."""
    query: Mapping[str, str] = field(repr=False)

    @classmethod
    def checked(cls, address: str, option: str) -> "ServiceAddress":
        wrong = InputError(f"{option} should be an address such as http://127.0.0.1:8888.")
        try:
            url = httpx.URL(address)
            base = str(url.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/")
        except (httpx.InvalidURL, ValueError):
            raise wrong from None
        # A password with a slash in it would be taken for a port and a path.
        if (origin := origin_of(base)) is None or "@" in base:
            raise wrong
        login = b64encode(f"{url.username}:{url.password}".encode()).decode() if url.userinfo else ""
        return cls(base, origin, login, dict(url.params))


@dataclass(frozen=True)
class Service:
    name: str
    address: ServiceAddress
    rate: float
    """Requests a second."""
    key: str = field(default="", repr=False)
    """It is taken out of every answer, since errors repeat it."""

    async def get(self, path: str, **query: str | int) -> bytes:
        return await self._send("GET", path, query, None)

    async def post(self, path: str, form: Mapping[str, str | int]) -> bytes:
        return await self._send("POST", path, {}, form)

    def parse(self, content: bytes, shape: type[_Reply]) -> _Reply:
        try:
            return shape.model_validate_json(content)
        except ValidationError:
            raise self.unreadable() from None

    def unreadable(self) -> ToolError:
        return ToolError(f"{self.name} sent an answer that cannot be read. Go on without it.")

    def failure(self, said: str) -> ToolError:
        return ToolError(f"{self.name} reports an error: {clipped(said, 200)} Try other words.")

    async def _send(
        self, method: str, path: str, query: Mapping[str, str | int], form: Mapping[str, str | int] | None
    ) -> bytes:
        address = self.address
        request = httpx.Request(
            method,
            f"{address.base}/{path}",
            params={**address.query, **query} or None,
            data=form,
            headers={"Authorization": f"Basic {address.login}"} if address.login else None,
        )
        response = await fetch(
            lambda: exchange(request, self.name, self._proxy()), address.origin, self.rate, self.name
        )
        content, status = response.content, response.status_code
        for secret in filter(None, (self.key, address.login)):
            content = content.replace(secret.encode(), b"[hidden]")
        if response.is_success:
            return content
        if status == httpx.codes.UNAUTHORIZED or content != response.content:
            raise RefusedError(
                f"{self.name} refused the credentials (HTTP {status}). Go on without it.", status
            )
        what = "answered with a redirect, which is not followed" if response.is_redirect else "refused"
        raise RefusedError(
            f"{self.name} {what} (HTTP {status}). Try simpler words, or go on without it.", status
        )

    def _proxy(self) -> str | None:
        scheme, host, _ = self.address.origin
        if is_on_this_machine("", self.address.base) or proxy_bypass(host):
            return None
        proxy = getproxies().get(scheme)
        return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def check_options(tool: str, options: Options, known: Collection[str]) -> None:
    if unknown := sorted(options.keys() - {"", *known}):
        raise InputError(f"The tool {tool} has no option {unknown[0]!r}. It has {', '.join(known)}.")


def checked_rate(text: str | None, usual: float, option: str) -> float:
    try:
        rate = usual if text is None else float(text)
    except ValueError:
        rate = math.nan
    if not 0.01 <= rate < math.inf:
        raise InputError(f"{option} should be a number of requests a second, from 0.01, not {text!r}.")
    return rate
