"""Diseases that the user describes."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from expert_router.core.errors import InputError
from expert_router.core.records import first_fault
from expert_router.files.yaml_files import read_yaml

_UNSTATED_FREQUENCY = 0.7


class OwnDisease(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str = Field(min_length=1)
    description: str = ""
    synonyms: list[str] = []
    parent: str | None = None
    findings: dict[str, Annotated[float, Field(gt=0, le=1)]] = {}
    genes: list[str] = []

    @field_validator("findings", mode="before")
    @classmethod
    def _from_list(cls, findings: object) -> object:
        if isinstance(findings, list) and all(isinstance(name, str) for name in findings):
            return dict.fromkeys(findings, _UNSTATED_FREQUENCY)
        return findings


def read_own_diseases(path: Path) -> list[OwnDisease]:
    content = read_yaml(path)
    if not isinstance(content, list):
        raise InputError(f"{path} should be a list of diseases, each starting with '- name:'.")
    diseases = []
    for place, entry in enumerate(content, 1):
        try:
            diseases.append(OwnDisease.model_validate(entry))
        except ValidationError as error:
            raise InputError(f"{path}, disease {place}, {first_fault(error)}.") from error
    return diseases
