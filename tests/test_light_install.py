"""The install without PyTorch."""

import sys
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from expert_router import InputError, clinfescore

NEED_TORCH = {"sentence-transformers", "transformers"}


def applying(lines, extras=()):
    for needed in map(Requirement, lines):
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield canonicalize_name(needed.name), frozenset(needed.extras)


def test_the_list_holds_every_other_dependency():
    found, waiting = set(), [("expert-router", frozenset())]
    while waiting:
        name, extras = waiting.pop()
        new = {one for one in applying(requires(name) or (), extras) if one[0] not in NEED_TORCH} - found
        found |= new
        waiting += new
    lines = (Path(__file__).parent.parent / "requirements-light.txt").read_text("utf-8").splitlines()
    listed = {name for name, _ in applying(line for line in lines if line[0] not in "#-")}

    assert {name for name, _ in found} - listed == set()
    assert "torch" not in listed


@pytest.mark.parametrize("option", ["encoder", "entailment"])
def test_a_model_that_needs_torch_says_so(option, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    with pytest.raises(InputError, match=r"'some/model' needs PyTorch.*pip install"):
        clinfescore("A small left pleural effusion.", "Fluid at the left base.", **{option: "some/model"})
