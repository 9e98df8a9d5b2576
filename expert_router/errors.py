"""The exception family, split by whose fault it is."""


class ExpertRouterError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(ExpertRouterError, ValueError):
    """The caller's file, argument or setting cannot be used. The message says where and why."""


class ModelError(ExpertRouterError):
    """A model could not be loaded or reached, or its reply could not be used."""
