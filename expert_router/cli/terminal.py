"""Messages on standard error."""

import logging
import sys
import warnings

from rich.console import Console

from expert_router.report.text import plain


def say(message: object, style: str = "") -> None:
    Console(stderr=True, soft_wrap=True).print(plain(message, style))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim")


def prepare_streams() -> None:
    """Print warnings without their source lines, and survive a terminal that lacks some character."""
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}", "yellow")
    logging.getLogger("expert_router").handlers = [_Notices()]
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
