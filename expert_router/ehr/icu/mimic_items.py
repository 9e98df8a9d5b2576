"""Which of MIMIC-IV's items is which measurement, and the units that a laboratory may report it in."""

from expert_router.ehr.icu.cleaning import CM_AN_INCH
from expert_router.ehr.icu.measurements import MEASUREMENTS

HEIGHT, ADMISSION_WEIGHT = "height", "admission weight"
COMA_PARTS = ("eyes", "verbal", "motor")
SPECIMEN_TYPE, ARTERIAL = 52033, "ART"
INVASIVE_VENTILATION = 225792
ARTERIAL_ONLY = ("PaO2", "PaCO2", "SaO2", "pH")

ITEMS: dict[str, dict[str, tuple[int, ...]]] = {
    "labevents": {
        "PaO2": (50821,),
        "PaCO2": (50818,),
        "SaO2": (50817,),
        "pH": (50820,),
        "FiO2": (50816,),
        "Lactate": (50813,),
        "HCO3": (50882, 50803),
        "BUN": (51006,),
        "Creatinine": (50912, 52024),
        "K": (50971, 50822),
        "Na": (50983, 50824),
        "Mg": (50960,),
        "Glucose": (50931, 50809),
        "Cholesterol": (50907,),
        "Bilirubin": (50885,),
        "ALT": (50861,),
        "AST": (50878,),
        "ALP": (50863,),
        "Albumin": (50862,),
        "WBC": (51301, 51300),
        "HCT": (51221, 50810),
        "Platelets": (51265,),
        "TroponinI": (51002,),
        "TroponinT": (51003,),
    },
    # Without what is drained during bladder irrigation, most of which is not urine.
    "outputevents": {
        "Urine": (226557, 226558, 226559, 226560, 226561, 226563, 226564, 226565, 226567, 226584)
    },
    "chartevents": {
        "HR": (220045,),
        "SysABP": (220050, 225309),
        "DiasABP": (220051, 225310),
        "MAP": (220052, 225312),
        "NISysABP": (220179,),
        "NIDiasABP": (220180,),
        "NIMAP": (220181,),
        "RespRate": (220210,),
        "Temp": (223761, 223762),
        "FiO2": (223835,),
        "MechVent": (223849, 229314),
        "Weight": (224639,),
        ADMISSION_WEIGHT: (226512, 226531),
        HEIGHT: (226730, 226707),
        **dict(zip(COMA_PARTS, [(220739,), (223900,), (223901,)], strict=True)),
    },
}
NAMES = {item: name for table in ITEMS.values() for name, items in table.items() for item in items}
NAMES[INVASIVE_VENTILATION] = "MechVent"
ITEM_FACTORS = {226531: 0.45359237, 226707: CM_AN_INCH}
"""From pounds and inches."""

_SAME_UNITS = {
    "mmol/L": ("meq/l",),
    "U/L": ("iu/l",),
    "10⁹/L": ("k/ul", "10^9/l", "10*9/l", "x10^9/l", "10^3/ul", "10*3/ul"),
    "µg/L": ("ng/ml",),
    "": ("units", "%"),
}
_OTHER_UNITS: dict[str, dict[str, float]] = {
    "PaO2": {"kpa": 7.5006},
    "PaCO2": {"kpa": 7.5006},
    "Lactate": {"mg/dl": 1 / 9.008},
    "BUN": {"mmol/l": 2.801},
    "Creatinine": {"umol/l": 1 / 88.42},
    "Mg": {"mmol/l": 2.431, "meq/l": 1.215},
    "Glucose": {"mmol/l": 18.016},
    "Cholesterol": {"mmol/l": 38.67},
    "Bilirubin": {"umol/l": 1 / 17.1},
    "Albumin": {"g/l": 0.1},
    "HCT": {"l/l": 100},
    "TroponinI": {"ng/l": 0.001},
    "TroponinT": {"ng/l": 0.001},
}


def _spelt(unit: str) -> str:
    return "".join(unit.casefold().split()).replace("\N{GREEK SMALL LETTER MU}", "u")


def unit_factor(name: str, unit: str) -> float | None:
    """What brings a laboratory's value to the measurement's unit. None for a unit that is not known."""
    own = MEASUREMENTS[name].unit
    if _spelt(unit) in ("", _spelt(own), *_SAME_UNITS.get(own, ())):
        return 1
    return _OTHER_UNITS.get(name, {}).get(_spelt(unit))
