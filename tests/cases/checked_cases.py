"""The readers' sample files, and what their tests look at in the result of `check_cases`."""

from pathlib import Path

INPUTS = Path(__file__).with_name("inputs")


def evidence(check, case=0):
    return [item for stage in check.cases[case].stages for item in stage.evidence]


def texts(check, case=0):
    return [item.text for item in evidence(check, case) if item.text]


def kinds(check):
    return {doubt.kind for doubt in check.doubts}


def messages(check):
    return " ".join(doubt.message for doubt in check.doubts)
