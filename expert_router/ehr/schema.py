"""The tables that are read, and when each row and cell becomes known.

No other column reaches a view. Only the reader of intensive-care stays asks for more: stay_id and
specimen_id.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

_TIMES = ("time", "date")
_WHOLE_NUMBERS = ("_id", "itemid", "seq_num", "icd_version", "anchor_age", "anchor_year")
_NUMBERS = ("valuenum", "ref_range_lower", "ref_range_upper", "los", "amount", "rate")
_TEXT_IDS = ("poe_id",)


@dataclass(frozen=True)
class TableRule:
    needed: str
    """Columns without which the table cannot be used."""
    others: str = ""
    """Columns that are read if they are there."""
    known_after: tuple[str, ...] = ()
    """A row is visible once all these times have passed. A row that lacks one never is."""
    is_billing: bool = False
    """Its rows are visible a day after their admission's discharge."""
    blank_until: Mapping[str, str] = field(default_factory=dict)
    """Cells that stay blank until the time in another column has passed."""
    is_required: bool = False

    @property
    def columns(self) -> list[str]:
        return f"{self.needed} {self.others}".split()


def type_of(column: str) -> str:
    if column.endswith(_TIMES):
        return "TIMESTAMP"
    if column.endswith(_WHOLE_NUMBERS) and column not in _TEXT_IDS:
        return "BIGINT"
    return "DOUBLE" if column in _NUMBERS else "VARCHAR"


def _until(time: str, *others: str) -> dict[str, str]:
    return dict.fromkeys((time, *others), time)


_RESULT = ("charttime", "storetime")

PATIENT_TABLES = {
    "patients": TableRule("subject_id gender anchor_age anchor_year", is_required=True),
    "admissions": TableRule(
        "subject_id hadm_id admittime dischtime",
        "admission_type admission_location edregtime edouttime deathtime "
        "discharge_location hospital_expire_flag",
        ("admittime",),
        blank_until=_until("dischtime", "discharge_location", "hospital_expire_flag")
        | _until("deathtime")
        | _until("edregtime")
        | _until("edouttime"),
        is_required=True,
    ),
    "diagnoses_icd": TableRule(
        "subject_id hadm_id seq_num icd_code icd_version", is_billing=True, is_required=True
    ),
    "procedures_icd": TableRule("subject_id hadm_id chartdate icd_code icd_version", is_billing=True),
    "drgcodes": TableRule("subject_id hadm_id drg_code description", is_billing=True),
    "labevents": TableRule(
        "subject_id itemid charttime storetime value valuenum",
        "hadm_id valueuom ref_range_lower ref_range_upper flag comments",
        _RESULT,
    ),
    "microbiologyevents": TableRule(
        "subject_id chartdate storedate spec_type_desc test_name org_name",
        "hadm_id charttime storetime ab_name interpretation comments",
        _RESULT,
    ),
    "prescriptions": TableRule(
        "subject_id hadm_id starttime stoptime drug",
        "drug_type dose_val_rx dose_unit_rx route",
        ("starttime",),
        blank_until=_until("stoptime"),
    ),
    "emar": TableRule("subject_id charttime storetime medication", "hadm_id event_txt", _RESULT),
    "poe": TableRule(
        "subject_id ordertime order_type", "hadm_id order_subtype transaction_type", ("ordertime",)
    ),
    "omr": TableRule("subject_id chartdate result_name result_value", known_after=("charttime",)),
    "services": TableRule("subject_id hadm_id transfertime curr_service", known_after=("transfertime",)),
    "transfers": TableRule(
        "subject_id hadm_id intime outtime", "eventtype careunit", ("intime",), blank_until=_until("outtime")
    ),
    "icustays": TableRule(
        "subject_id hadm_id intime outtime",
        "first_careunit last_careunit los",
        ("intime",),
        blank_until=_until("outtime", "last_careunit", "los"),
    ),
    "chartevents": TableRule(
        "subject_id itemid charttime storetime value", "hadm_id valuenum valueuom", _RESULT
    ),
    "inputevents": TableRule(
        "subject_id itemid starttime endtime storetime",
        "hadm_id amount amountuom rate rateuom",
        ("starttime", "storetime"),
        blank_until=_until("endtime", "amount"),
    ),
    "outputevents": TableRule("subject_id itemid charttime storetime value", "hadm_id valueuom", _RESULT),
    "procedureevents": TableRule(
        "subject_id itemid starttime endtime storetime",
        "hadm_id location",
        ("starttime", "storetime"),
        blank_until=_until("endtime"),
    ),
}

DICTIONARIES = {
    "d_icd_diagnoses": TableRule("icd_code icd_version long_title", is_required=True),
    "d_icd_procedures": TableRule("icd_code icd_version long_title"),
    "d_labitems": TableRule("itemid label", "fluid"),
    "d_items": TableRule("itemid label", "category"),
}

LABELLED_BY = {
    "diagnoses_icd": "d_icd_diagnoses",
    "procedures_icd": "d_icd_procedures",
    "labevents": "d_labitems",
    **dict.fromkeys(("chartevents", "inputevents", "outputevents", "procedureevents"), "d_items"),
}
"""Their rows are given the dictionary's columns. A table without its dictionary is skipped."""
