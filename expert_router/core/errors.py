"""The exception family, split by whose fault it is."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExpertRouterError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(ExpertRouterError, ValueError):
    """The caller's file, argument or setting cannot be used. The message says where and why."""


class ModelError(ExpertRouterError):
    """A model could not be loaded or reached, or its reply could not be used."""


class LimitError(ExpertRouterError):
    """The next request could pass a cap on calls or cost, so it was not sent. A run can be resumed."""


class UnavailableError(ModelError):
    """No request to this model can succeed: a bad key, an unknown name, a spent quota or a dead server."""


class StorageError(ExpertRouterError):
    """Work could not be saved, as on a full disk. What was saved before is whole."""


@contextmanager
def on_os_error(kind: type[ExpertRouterError], message: str) -> Iterator[None]:
    """Raise `kind`, with the system's cause after `message`."""
    try:
        yield
    except OSError as error:
        raise kind(f"{message}: {error.strerror}.") from error
