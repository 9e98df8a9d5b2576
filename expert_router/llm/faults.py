"""Sorting the errors of every provider into what to do about them.

The patterns follow the providers' documentation and public reports of their errors. They are tested against
loopback servers that play those back, and not against the providers themselves.
"""

import math
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

from expert_router.core.errors import ModelError, UnavailableError
from expert_router.llm.transport import writable

_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@|(?<=[?&]key=)[^&\s]+")
_WRAPPING = re.compile(r"litellm\.\w+: |\b\w+(?:Error|Exception)(?::| -) |Error code: \d+ - ")
_NO_CONNECTION = re.compile(
    r"ConnectError|ConnectTimeout|ClientConnector\w{0,40}Error|ConnectionRefusedError|gaierror"
)
_DROPPED = re.compile(r"Connection|Disconnected|Protocol|ReadError")
_BEGUN = re.compile(r"Timeout|Payload|JSONDecode")
_DROPPED_UNREAD_WITHIN = 2.0
"""Seconds. A server that hangs up so soon, without a word, has refused the request."""
_FLAGGED = re.compile(
    r"moderation|flagged|content[ _-]?(?:filter|policy|management)|ResponsibleAI|guardrail|usage policy", re.I
)
_OVER_THE_ALLOWANCE = re.compile(r"request too large|exceeds the maximum.{0,40}per minute", re.I)
_QUOTA = re.compile(
    r"insufficient_quota|quota.{0,40}billing details\.? *$|credit balance|out of credits"
    r"|reached your specified.{0,20}usage limits|enforced_spend_limit|quotaId\W+\w+PerDay",
    re.I,
)
_OF_A_MINUTE = re.compile(r"allocated quota|token-limit", re.I)
"""Alibaba gives its rate limit the code of a spent quota."""
_BAD_KEY = re.compile(r"api[ _-]?key|credentials", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|not a valid) model|model.{0,80}(?:not found|does not exist)", re.I
)
_ABOUT_SCHEMA = re.compile(
    r"(?:response|output)_format|output_config|schema|structured output|JSON mode", re.I
)
_ABOUT_TOOLS = re.compile(r"\btool|function[ _-]?call|\bfunctions\b", re.I)
_TOO_LONG = re.compile(
    r"context.{0,12}(?:length|window|size)|too long|too many tokens|input token count.{0,20}exceeds", re.I
)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")


class SchemaRefusedError(ModelError):
    """The server does not take a JSON schema."""


class ToolsRefusedError(SchemaRefusedError):
    """The server does not take native tool calls."""


class PromptTooLongError(ModelError):
    """The server refused the prompt for its length, or cut it."""


class ForbiddenError(UnavailableError):
    """A 403 that may be about the account, or about this one prompt."""


class NotFoundError(UnavailableError):
    """A 404. From a server that has answered before, it is a proxy's or a tunnel's word for an outage."""


class UnreadableError(ModelError):
    """The model answered, and may bill for it, in a form that the provider's library cannot read."""


@dataclass(eq=False)
class PassingError(ModelError):
    """A fault that may be gone at the next try."""

    message: str
    _: KW_ONLY
    kind: Literal["failed", "unreachable", "throttled", "adjusted"] = "failed"
    """It is "adjusted" if the server refused a setting of ours, which the next try will do without."""
    wait: float = 0
    """As long as the server asks for."""
    free_within: float = math.inf
    """If the request took longer than this, the model may have worked on it, and it may be billed."""
    seconds: float = 0


def without_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Servers echo keys and headers in their errors, which go on to files and terminals."""
    for secret in sorted(known, key=len, reverse=True):
        whole = re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
        text = re.sub(whole, "[hidden]", text)
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET.search(name):
            text = text.replace(value, "[hidden]")
    return _CREDENTIALS.sub("", text)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(error: Exception) -> float:
    # Gemini gives the wait in the body, and sends no header.
    if delay := _RETRY_DELAY.search(str(error)):
        return float(delay[1])
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", {}
    )
    named = {name.lower(): str(value) for name, value in dict(headers).items()}
    stated = named.get("retry-after", "0")
    try:
        if named.get("retry-after-ms", "")[:1].isdigit():
            return float(named["retry-after-ms"]) / 1000
        if stated[:1].isdigit():
            return float(stated)
        return max(parsedate_to_datetime(stated).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def as_model_error(
    error: Exception, model: str, sent_schema: bool, secrets: Iterable[str] = (), sent_tools: bool = False
) -> ModelError:
    everything = " ".join(f"{cause} {getattr(cause, 'code', '')}" for cause in _causes(error))
    kinds = " ".join(type(cause).__name__ for cause in _causes(error))
    # The library leaves out an error that is a bare text, and no object.
    body = next((b for cause in _causes(error) if isinstance(b := getattr(cause, "body", None), str)), "")
    whole = str(error) if body.strip() in str(error) else f"{error}: {body}"
    said = " ".join(_WRAPPING.sub("", without_secrets(whole, secrets)).split())[:400]
    said = writable(said) or type(error).__name__
    status = getattr(error, "status_code", None) or 0
    if _NO_CONNECTION.search(kinds):
        return PassingError(
            f"The server of {model} cannot be reached. Is it running, at that address?", kind="unreachable"
        )
    if missing := next((c for c in _causes(error) if isinstance(c, ModuleNotFoundError)), None):
        return UnavailableError(f"{model} needs the Python module {missing.name}, which is missing: {said}")
    # This comes first, since the provider may quote the case, whatever words that holds.
    if status in (400, 403, 422, 451) and _FLAGGED.search(everything):
        return ModelError(f"The content filter of {model} refused the prompt: {said}")
    if status in (413, 429) and _OVER_THE_ALLOWANCE.search(said):
        return ModelError(
            f"One request is more than the account may send {model} in a minute. Lower max_tokens, which "
            f"counts towards that, or have the limit raised: {said}"
        )
    if "Invalid response object" in said:
        return UnreadableError(
            f"The reply of {model} is not in the form of its provider's protocol. If the server is another "
            "provider's, name the model after that one, as in mistral/NAME."
        )
    is_of_a_minute = status == 429 and _OF_A_MINUTE.search(said)
    if status == 402 or ((_QUOTA.search(everything) or _QUOTA.search(said)) and not is_of_a_minute):
        return UnavailableError(f"The quota for {model} is spent: {said}")
    if status == 403 and not _BAD_KEY.search(said):
        return ForbiddenError(f"The server forbids this request to {model}: {said}")
    if status in (401, 403) or (status != 429 and _BAD_KEY.search(said)):
        return UnavailableError(f"The key for {model} is missing or was refused: {said}")
    # OpenRouter says so with a 404, and llama.cpp with a 500.
    is_about_tools = sent_tools and _ABOUT_TOOLS.search(said.replace(model.rpartition("/")[2], ""))
    if status in (400, 404, 422, 500, 501) and is_about_tools and not _TOO_LONG.search(said):
        return ToolsRefusedError(f"{model}: {said}")
    if status == 404 or _UNKNOWN_MODEL.search(said):
        return NotFoundError(f"The server does not know {model}, or the address is wrong: {said}")
    if status in (400, 413, 422) and _TOO_LONG.search(said):
        return PromptTooLongError(
            f"The prompt is too long for {model}, and evidence is never dropped to fit: {said}"
        )
    if status in (400, 422) and sent_schema and _ABOUT_SCHEMA.search(said):
        return SchemaRefusedError(f"{model}: {said}")
    if status == 429:
        return PassingError(f"{model}: {said}", kind="throttled", wait=_retry_after(error))
    if _BEGUN.search(kinds) or _DROPPED.search(kinds):
        return PassingError(
            f"{model}: {said}", free_within=0 if _BEGUN.search(kinds) else _DROPPED_UNREAD_WITHIN
        )
    if status in (408, 409, 425) or status >= 500:
        return PassingError(f"{model}: {said}", wait=_retry_after(error))
    return ModelError(f"{model}: {said}")
