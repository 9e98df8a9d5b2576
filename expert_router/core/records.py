"""The base of everything that is handed between parts or stored."""

from inspect import cleandoc
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from expert_router.core.errors import InputError

_Model = TypeVar("_Model", bound=BaseModel)


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))


def stored_if_set(**bounds: Any) -> Any:
    """A field that is None by default, and is then left out of what is stored."""
    return Field(default=None, exclude_if=lambda value: value is None, **bounds)


def with_fields_in_help(kind: type[_Model]) -> type[_Model]:
    """help() shows a class's docstring, and not those of its fields. Not for a type that a model is sent."""
    fields = "".join(f"\n    {name}: {field.description}" for name, field in kind.model_fields.items())
    kind.__doc__ = f"{cleandoc(kind.__doc__ or '')}\n\nAttributes:{fields}"
    return kind


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    @classmethod
    def checked(cls, **values: object) -> Self:
        """From a user's values, with an `InputError` for the first that is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{'.'.join(map(str, first['loc']))} is {first['input']!r}: {cause}.") from error


FlatRow = dict[str, str | float | None]
