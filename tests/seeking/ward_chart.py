"""A model-written case, in which each item that must be asked for holds a mark."""

from expert_router import Case

CASE = Case(
    id="ward-7",
    reference="Zanzibar fever",
    stages=[
        {
            "name": "clinic",
            "evidence": [
                {"modality": "presentation", "text": "A 40-year-old man has numb white toes."},
                {"modality": "history", "text": "Social history: He sleeps outdoors. SOCIALMARK"},
                {"modality": "examination", "text": "Skin examination: Clear blisters. SKINMARK"},
                {"modality": "tests", "text": "Full blood count: Hemoglobin 14 g/dL. COUNTMARK"},
            ],
            "decide": ["plan"],
            "reference": {
                "diagnosis": "Trench foot",
                "differential": ["Chilblains", "Scurvy"],
                "decisions": [{"kind": "plan", "name": "Rewarm the feet in water"}],
                "key_items": ["Skin examination"],
            },
        },
        {
            "name": "ward",
            "evidence": [
                {
                    "modality": "tests",
                    "text": "A radiograph of the foot showed no fracture, RAYMARK. "
                    "Skin biopsy showed leukemia cutis, BIOPSYMARK. It was repeated once.",
                },
            ],
        },
    ],
)
MARKS = ("SOCIALMARK", "SKINMARK", "COUNTMARK", "RAYMARK", "BIOPSYMARK")
