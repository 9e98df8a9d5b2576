"""What is measured in a stay. Names and units are those of PhysioNet's 2012 challenge."""

from typing import NamedTuple

ADMISSION, VITALS, RESPIRATORY, LABORATORY = MODALITIES = ("admission", "vitals", "respiratory", "laboratory")

_HEART, _LUNGS, _KIDNEYS, _BRAIN = "cardiology", "pulmonology", "nephrology_urology", "neurology"
_LIVER, _BLOOD, _INFECTION = "gastroenterology", "hematology_oncology", "infectious_disease"
_METABOLISM, _SHOCK = "endocrinology_metabolism", "emergency_toxicology"


class Measurement(NamedTuple):
    label: str
    unit: str
    modality: str
    expert: str
    """The specialist whose organ it tells of."""
    normal: tuple[float, float] | None
    """In an adult. None where a single value says nothing."""
    possible: tuple[float, float]
    """A value outside these is a slip of the keyboard or a loose lead."""


MEASUREMENTS = {
    "HR": Measurement("heart rate", "/min", VITALS, _HEART, (60, 100), (15, 300)),
    "SysABP": Measurement("systolic pressure, arterial line", "mmHg", VITALS, _HEART, (90, 160), (25, 300)),
    "DiasABP": Measurement("diastolic pressure, arterial line", "mmHg", VITALS, _HEART, (45, 95), (10, 200)),
    "MAP": Measurement("mean pressure, arterial line", "mmHg", VITALS, _HEART, (65, 110), (15, 220)),
    "NISysABP": Measurement("systolic pressure, cuff", "mmHg", VITALS, _HEART, (90, 160), (25, 300)),
    "NIDiasABP": Measurement("diastolic pressure, cuff", "mmHg", VITALS, _HEART, (45, 95), (10, 200)),
    "NIMAP": Measurement("mean pressure, cuff", "mmHg", VITALS, _HEART, (65, 110), (15, 220)),
    "RespRate": Measurement("respiratory rate", "/min", VITALS, _LUNGS, (12, 22), (1, 100)),
    "Temp": Measurement("temperature", "°C", VITALS, _INFECTION, (36, 38), (25, 44)),
    "GCS": Measurement("Glasgow Coma Scale", "", VITALS, _BRAIN, (15, 15), (3, 15)),
    "Urine": Measurement("urine output", "mL", VITALS, _KIDNEYS, None, (0, 5000)),
    "Weight": Measurement("weight", "kg", VITALS, _KIDNEYS, None, (20, 400)),
    "MechVent": Measurement("mechanical ventilation", "", RESPIRATORY, _LUNGS, (0, 0), (0, 1)),
    "FiO2": Measurement("FiO2", "", RESPIRATORY, _LUNGS, (0.21, 0.4), (0.21, 1)),
    "PaO2": Measurement("PaO2", "mmHg", RESPIRATORY, _LUNGS, (75, 700), (15, 700)),
    "PaCO2": Measurement("PaCO2", "mmHg", RESPIRATORY, _LUNGS, (35, 45), (5, 200)),
    "SaO2": Measurement("arterial oxygen saturation", "%", RESPIRATORY, _LUNGS, (94, 100), (20, 100)),
    "pH": Measurement("arterial pH", "", RESPIRATORY, _SHOCK, (7.35, 7.45), (6.5, 8)),
    "Lactate": Measurement("lactate", "mmol/L", LABORATORY, _SHOCK, (0, 2), (0, 40)),
    "HCO3": Measurement("bicarbonate", "mmol/L", LABORATORY, _SHOCK, (22, 29), (2, 60)),
    "BUN": Measurement("urea nitrogen", "mg/dL", LABORATORY, _KIDNEYS, (0, 22), (0, 300)),
    "Creatinine": Measurement("creatinine", "mg/dL", LABORATORY, _KIDNEYS, (0, 1.2), (0.05, 30)),
    "K": Measurement("potassium", "mmol/L", LABORATORY, _KIDNEYS, (3.5, 5.1), (1, 12)),
    "Na": Measurement("sodium", "mmol/L", LABORATORY, _METABOLISM, (135, 145), (90, 190)),
    "Mg": Measurement("magnesium", "mg/dL", LABORATORY, _METABOLISM, (1.6, 2.6), (0.2, 12)),
    "Glucose": Measurement("glucose", "mg/dL", LABORATORY, _METABOLISM, (70, 180), (5, 2500)),
    "Cholesterol": Measurement("cholesterol", "mg/dL", LABORATORY, _METABOLISM, (100, 240), (15, 1000)),
    "Bilirubin": Measurement("bilirubin", "mg/dL", LABORATORY, _LIVER, (0, 1.2), (0, 90)),
    "ALT": Measurement("ALT", "U/L", LABORATORY, _LIVER, (0, 40), (0, 30_000)),
    "AST": Measurement("AST", "U/L", LABORATORY, _LIVER, (0, 40), (0, 40_000)),
    "ALP": Measurement("alkaline phosphatase", "U/L", LABORATORY, _LIVER, (0, 130), (0, 6000)),
    "Albumin": Measurement("albumin", "g/dL", LABORATORY, _LIVER, (3.5, 5.2), (0.5, 7)),
    "WBC": Measurement("white cells", "10⁹/L", LABORATORY, _INFECTION, (4, 11), (0, 800)),
    "HCT": Measurement("hematocrit", "%", LABORATORY, _BLOOD, (35, 52), (5, 75)),
    "Platelets": Measurement("platelets", "10⁹/L", LABORATORY, _BLOOD, (150, 450), (1, 3000)),
    "TroponinI": Measurement("troponin I", "µg/L", LABORATORY, _HEART, (0, 0.4), (0, 500)),
    "TroponinT": Measurement("troponin T", "µg/L", LABORATORY, _HEART, (0, 0.01), (0, 100)),
}
ORGAN_EXPERTS = tuple(dict.fromkeys(measurement.expert for measurement in MEASUREMENTS.values()))


def rounded(value: float, unit: str) -> str:
    is_whole = unit in ("mmHg", "/min", "mL", "mL/h", "U/L") or value >= 100
    return f"{value:.0f}" if is_whole else f"{round(value, 2):.3g}"


def with_unit(value: float, unit: str) -> str:
    joint = " " if unit[:1].isalpha() else "×" if unit[:1].isdigit() else ""
    return f"{rounded(value, unit)}{joint}{unit}"
