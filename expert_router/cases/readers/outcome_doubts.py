"""Evidence that may date from after the outcome. Only the user knows when the prediction is made."""

from collections.abc import Sequence
from math import comb

from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_headings import unmarked_line
from expert_router.cases.readers.outcome_headings import EARLY_DAYS, is_late, tells_outcome
from expert_router.cases.readers.outcome_text import says_patient_died
from expert_router.core.case import QUESTION, evidence_of
from expert_router.files.tables import listed

_FEW_VALUES = 12
_ONE_IN = 1000
_ADVICE = "Leave out what was not known at the time of the prediction."


def doubt_evidence(loaded: LoadedCases, names: tuple[str, ...]) -> None:
    """Warn of what the chosen cases show, whichever reader made them."""
    timed = {heading: None for heading, use in loaded.used.items() if use.startswith("evidence")}
    for case in loaded.cases:
        # Measurements have their times checked, and a large data set has millions of lines of them.
        items = [item for item in evidence_of(case) if "series" not in (item.data or {})]
        texts = [item.text for item in items if item.modality != QUESTION]
        stages = [stage.name for stage in case.stages if stage.evidence]
        labels = (unmarked_line(line).heading for text in texts for line in text.split("\n") if ":" in line)
        headings = {*stages, *labels, *(item.modality for item in items)}
        if any(tells_outcome(heading, names) for heading in headings):
            loaded.doubt("outcome_heading", "a stage, modality or line is headed like an outcome", case.id)
        if any(map(says_patient_died, texts)):
            loaded.doubt("death_in_evidence", "the evidence seems to say that the patient died", case.id)
        timed |= dict.fromkeys(stages)
    if found := {name.casefold(): name for name in timed if is_late(name)}:
        sentence = f"the evidence under {listed(found.values())} is from after day {EARLY_DAYS}. {_ADVICE}"
        loaded.remarks.append(("late_evidence", sentence))


def doubt_separating(loaded: LoadedCases, headings: Sequence[str]) -> None:
    if headings:
        sentence = f"the outcome of every case can be read off {listed(headings)}. {_ADVICE}"
        loaded.remarks.append(("separates_outcomes", sentence))


def separates(values: Sequence[str], answers: Sequence[bool | None]) -> bool:
    """Whether a column's few values, or its blanks, give every known answer, in too many cases for chance."""
    known = [(value, answer) for value, answer in zip(values, answers, strict=True) if answer is not None]
    for pairs in (set(known), {("filled" * bool(value), answer) for value, answer in known}):
        if 1 < len(pairs) == len({value for value, _ in pairs}) <= _FEW_VALUES:
            # Of all the ways to deal out the answers, at most this many give each value one answer.
            perfect = 2 ** len(pairs) - 2
            if comb(len(known), sum(answer for _, answer in known)) >= _ONE_IN * perfect:
                return True
    return False
