"""The code of a row. It is a hash of the answer, so no key file is needed."""

import hashlib
import json

from expert_router.core.case import accepted_names
from expert_router.core.results import Result
from expert_router.runs.run import Run
from expert_router.tasks.conclusion import unframed

CODE = "code"
# No digits and no vowels, so that a spreadsheet cannot take a code for a number, a date or a word.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_LENGTH = 12


def own_code(run: Run, result: Result) -> str:
    """On a sheet of one run. With the settings in it, a sheet outlives a resumed run but fits no other."""
    # Only what run.json holds: a setting added in a later version must not change the codes.
    settings = run.info.settings.model_dump(mode="json", exclude_unset=True)
    return _code(settings, result.case_id, result.reference, result.diagnosis, result.conclusion)


def shared_code(result: Result, *, with_plan: bool) -> str:
    """The same from every run that gave this answer, whichever others are on the sheet."""
    plan = (
        [[s.name, d.kind, d.action, d.name] for s in result.stages for d in s.decisions]
        if with_plan
        else None
    )
    reference = sorted(accepted_names(result.reference))
    return _code(result.case_id, reference, result.diagnosis, unframed(result), plan)


def _code(*parts: object) -> str:
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).digest()[:_LENGTH]
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest)
