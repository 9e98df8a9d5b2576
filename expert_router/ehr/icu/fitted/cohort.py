"""The stays that the models are fitted on, as arrays."""

import csv
import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from expert_router.cases.selection import Selection
from expert_router.core.case import Case
from expert_router.ehr.icu.derangement import derangement
from expert_router.ehr.icu.fitted.features import features
from expert_router.ehr.icu.fitted.weights import severity_scores
from expert_router.ehr.icu.hourly import Floats, hourly
from expert_router.ehr.icu.physionet import SETS, read_physionet
from expert_router.ehr.icu.stay import LONG_STAY_DAYS, STAGE_ENDS, Stay, stay_in
from expert_router.files.decoding import read_text
from expert_router.files.downloads import fetch

_STAYS_AT_ONCE = 50


class Cohort(NamedTuple):
    ids: list[str]
    features: Floats
    """By stage, stay and feature."""
    derangement: Floats
    """By stage, stay and organ expert."""
    severity: Floats
    happened: Floats
    """1, 0, or NaN where it is not known."""
    nearness: Floats
    """From 0 to 1: how near the outcome came to happening. It teaches more than yes or no does."""


def cohort_of(
    cases: Sequence[Case],
    task: str,
    leave_out: Collection[str] = (),
    nearness: Mapping[str, float] | None = None,
) -> Cohort:
    found, deranged = [], []
    for stage, hours in enumerate(STAGE_ENDS, 1):
        for start in range(0, len(cases), _STAYS_AT_ONCE):
            known = (
                stay_in(item for each in case.stages[:stage] for item in each.evidence)
                for case in cases[start : start + _STAYS_AT_ONCE]
            )
            stays = [hourly(Stay(stay.admission, stay.series, hours)).without(leave_out) for stay in known]
            found.append(features(stays))
            deranged.append(derangement(np.stack([stay.table for stay in stays])).organs)
    ids = [case.id for case in cases]
    happened = np.array([case.outcomes[task].happened for case in cases], dtype=float)
    return Cohort(
        ids,
        np.concatenate(found).reshape(len(STAGE_ENDS), len(cases), -1),
        np.concatenate(deranged).reshape(len(STAGE_ENDS), len(cases), -1),
        np.array([severity_scores(case.metadata) for case in cases]),
        happened,
        np.array([nearness[one] for one in ids]) if nearness else happened,
    )


def _nearness(task: str, row: Mapping[str, str]) -> float:
    days, survival = int(row["Length_of_stay"]), int(row["Survival"])
    if task == "long-stay":
        return 1 / (1 + ((LONG_STAY_DAYS + 0.5) / max(days, 1)) ** 2)
    if row["In-hospital_death"] == "1":
        return 1 - 0.3 * min(max(days, 0) / 30, 1)
    died_later = 0.6 * math.exp(-survival / 120) if survival > 0 else 0
    return max(died_later, 0.3 * min((days - LONG_STAY_DAYS) / 30, 1))


def set_a(task: str, leave_out: Collection[str]) -> Cohort:
    rows = csv.DictReader(read_text(fetch(SETS["dev"][0])).splitlines())
    nearness = {f"physionet-{row['RecordID']}": _nearness(task, row) for row in rows}
    return cohort_of(read_physionet(Selection("physionet2012", "dev")), task, leave_out, nearness)
