"""What a run folder is a run of, and whether another try belongs in it."""

import hashlib
import json
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path

from pydantic import Field, JsonValue

from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.records import Record, with_fields_in_help
from expert_router.core.settings import Settings

FORMAT_VERSION = 7
FIRST_OF_THIS_METHOD = 5
"""A folder in an earlier format was made with other prompts, weights or profiles."""
EXPERT_MODEL = "model of"
"""Begins the name of each version that is of one expert's own model."""
SHIPPED = "shipped"
"""Names the version of the prompts and weights that a consultation was saved under."""
ROUTING_FILE = "routing file"
RECORDS = "health records"
"""Names the version of how admissions are read and their precedents weighed, in a run that has any."""
RECORDS_VERSION = "2"
OWN = "own"
"""Begins the name of each version that is of something plugged in."""


def _is_of_the_release(name: str) -> bool:
    """Such a version differs from any earlier format's. An own expert's covers the fields of `Profile`."""
    return name in ("weights", "profiles", "prompts", RECORDS) or name.startswith(f"{OWN} expert")


def case_hash(case: Case, *, with_terms: bool = True) -> str:
    # An admission's data says again what its text says.
    left_out = {name for name, is_out in (("data", case.record), ("terms", not with_terms)) if is_out}
    exclude = {"stages": {"__all__": {"evidence": {"__all__": left_out}}}} if left_out else None
    content = case.model_dump_json(include={"id", "stages", "reference", "outcomes"}, exclude=exclude)
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def withholding_hashes(cases: Iterable[Case], fields: Collection[str]) -> dict[str, str]:
    """Of those of the `fields` that each case has. They decide what is kept from it, and so its answer."""
    given = {
        case.id: [(name, getattr(case, name)) for name in fields if getattr(case, name)] for case in cases
    }
    return {
        case_id: hashlib.sha256(json.dumps(sorted(values)).encode()).hexdigest()[:16]
        for case_id, values in given.items()
        if values
    }


def differences(was: Settings, had: dict[str, str], now: Settings, has: dict[str, str]) -> str:
    """The settings and versions that change answers and are not as they were, in words."""
    before, after = was.model_dump() | had, now.model_dump() | has
    if was.seek and now.seek:
        before |= was.seek.model_dump() | {"seek": True}
        after |= now.seek.model_dump() | {"seek": True}
    changed = [name for name in after | before if name != "package" and before.get(name) != after.get(name)]
    return "; ".join(f"{name} was {before.get(name)!r} and is now {after.get(name)!r}" for name in changed)


@with_fields_in_help
class RunInfo(Record):
    """What was run. It is stored as run.json."""

    format_version: int = FORMAT_VERSION
    """The version of the folder's format."""
    settings: Settings
    """The choices that change answers."""
    versions: dict[str, str]
    """Of the package, the ontologies, the weights, the profiles, the prompts and whatever is plugged in."""
    cases_hash: str = ""
    """SHA-256 over the run's cases, in any order."""
    case_count: int = 0
    """How many cases the run has: those last asked for, and any finished before."""
    seconds: float = 0.0
    """Wall time spent on the cases, after start-up, over all tries."""
    known_cases: dict[str, str] = {}
    """A hash of each case that any try asked for, in order."""
    tools: tuple[dict[str, JsonValue], ...] = Field(default=(), exclude_if=lambda tools: not tools)
    """The name, description and parameters of each tool, as models were told them."""
    withheld_by: dict[str, str] = Field(default={}, exclude_if=lambda hashes: not hashes)
    """A hash of each case's article and patient, in a run that withholds entries or results by them."""

    def check_continues(self, earlier: "RunInfo", folder: Path) -> None:
        untold = {n: v for n, v in self.versions.items() if n.startswith(OWN) and n not in earlier.versions}
        if changed := differences(earlier.settings, earlier.versions | untold, self.settings, self.versions):
            raise InputError(f"{folder} holds a run with other settings: {changed}. Name another folder.")
        if untold:
            warnings.warn(
                f"{folder} knows your {', '.join(untold)} by name alone, so a change since then cannot be "
                "seen. Name another folder if there was one.",
                stacklevel=5,
            )
        for place, (was, now) in enumerate(
            zip(earlier.known_cases.items(), self.known_cases.items(), strict=False), 1
        ):
            if was != now:
                how = (
                    f"{was[0]!r} has changed"
                    if was[0] == now[0]
                    else f"case {place} was {was[0]!r} and is now {now[0]!r}"
                )
                remedy = " If only references were corrected, first record that with `rescore --cases`."
                raise InputError(
                    f"{folder} holds a run of other cases: {how}. Name another folder."
                    + remedy * (was[0] == now[0])
                )
        for case_id in self.known_cases:
            if case_id in earlier.known_cases and self.withheld_by.get(case_id) != earlier.withheld_by.get(
                case_id
            ):
                raise InputError(
                    f"{folder} holds a run of other cases: the article or the patient of {case_id!r} has "
                    "changed, and these decide what is withheld from it. Name another folder."
                )

    def covering(self, case_ids: Collection[str], earlier: "RunInfo | None") -> "RunInfo":
        known = (earlier.known_cases if earlier else {}) | self.known_cases
        digest = hashlib.sha256("".join(sorted(known[case_id] for case_id in case_ids)).encode()).hexdigest()
        seconds = earlier.seconds if earlier else 0.0
        counts = {"case_count": len(case_ids), "seconds": seconds}
        withheld_by = (earlier.withheld_by if earlier else {}) | self.withheld_by
        hashes = {"known_cases": known, "cases_hash": digest, "withheld_by": withheld_by}
        return self.model_copy(update=hashes | counts)


def as_released_with(info: RunInfo, earlier: RunInfo) -> RunInfo:
    """With an earlier release's versions of whatever has changed since for every user."""
    ours = {name: version for name, version in info.versions.items() if not _is_of_the_release(name)}
    theirs = {name: version for name, version in earlier.versions.items() if _is_of_the_release(name)}
    # A routing file is digested together with the shipped weights that it leaves out.
    if ROUTING_FILE in ours and ROUTING_FILE in earlier.versions:
        theirs[ROUTING_FILE] = earlier.versions[ROUTING_FILE]
    return info.model_copy(update={"versions": ours | theirs})
