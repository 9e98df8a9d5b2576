"""Long runs of one mark or word. Nothing is timed: a pattern that is not linear would not finish."""

import string

import pytest

from expert_router import Case
from expert_router.cases.findings import findings_of

RUNS = [
    *string.punctuation,
    " ",
    "\t",
    "\n",
    "\r\n",
    "1",
    "1,",
    ". ",
    "no ",
    "mom ",
    "Na ",
    "Denies:\n",
    "(-)",
]


@pytest.mark.parametrize("run", RUNS)
def test_what_stands_around_a_long_run_is_still_read(run):
    text = (
        f"He has ptosis.\n\nSodium{run * (20_000 // len(run))}118\n\nExamination:\nThe patient has ascites."
    )

    found = {one["label"]: one["status"] for one in findings_of(Case(id="1", stages=[text]))}

    assert (found["Ptosis"], found["Ascites"]) == ("present", "present")
