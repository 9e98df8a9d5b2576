"""The base of everything that is handed between parts or stored."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)
