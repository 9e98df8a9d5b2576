"""OncoRounds: haematology cases in three rounds, each with a reference of its own.

The last round's diagnosis is the case's reference. It is a whole sentence, which suits ClinFEScore and not an
exact match. The third round's "disease status" item often states it.
"""

import json
from typing import Any

from rapidfuzz import fuzz

from expert_router.core.case import PRESENTATION, SETTING, Case, Decision, Evidence, Stage, StageReference
from expert_router.files.decoding import read_text
from expert_router.files.downloads import PublicFile, fetch

_REPOSITORY, _COMMIT = "kbressem/oncorounds", "471383b5c9fd1b32843e69a3a809f482907127dc"
_CHECKSUMS = """
3a1d3aa850f732c84df89f5c029693bda2fd866e17095b61d7f8d912588e98da
02ee799a22cc6c499b9148743dae2c9ffd8002d57f33e521bfa575cf44580f8a
4b683d258816244c6db5eb5bff19cf90b2456f270d0d32b715213c01036d545e
83d9ce20fb5d85497779110fd679544846e27af5a82a98f3f8c5f605c8f39124
e8ed2ab7b649cca053cdbe1177398a1c157f41c5a765c50783aefd765edbca14
52c025b3eb040224bcd2eb98cae097687247b72ed9181c8692d4cc1cf5336ac5
b57a21a8abd75d8c6ebb12dafcefb55150b553c8ebed3f5ffccd6710d6244e89
59f435dabd4eb1580daa6d4e6e2b71d379855a4f539f274d64431997b3f9b4ed
28d6ea8cc8b893c15077fb26baf3e7c296a76a9edd113265352ae4f1ddddd0e1
16aaffd3b5f0a16bf7d831f34a1187071d12c2724cc60891b16b5d199d982104
9b3c227533f014947b8d92e565552b98eb5ec18cf0ca63609f300c9d00721027
166d59c7390ba2348f9f989e46a165358a9e1adc74e02e1db18a171559e851cf
23f6b6ba0a6fbd1af54d39d24520a623de41d9605e51b2ab5123e0b17aec5536
7caecca2a06aac2219129c840213e537032193ccc70427d5432d7000e90cfb21
dfe95d904a37092a923e1d476346ce93db435438553379e08ae666e46e66cb4d
81b9729c0f4a3391fa0eef08c4e1f1faacce2bbe7d289a8553c9a2e09892630e
462c9142d6def1c30be645db655c59a6e260cf5ce391b891016585c3ea5939a0
6bda65df4b6f33b291bbd40dbe10c4d7b9174ed8247c429b9dc04cda9a8a4fed
f1735d3af66e7800805372af27eb9e9deb3cafbe616145b5dad60cbdeba3faaa
ff84b9ba53e0ee14377d7771e4e60c3d1ed9ac0589f11da7433c611381f60260
"""
_QUOTED = 85
"""The makers' quotations of key findings are not always exact."""


def read_oncorounds() -> list[Case]:
    files = (
        PublicFile(
            folder="oncorounds",
            name=f"case-{number:03}.json",
            repository=_REPOSITORY,
            commit=_COMMIT,
            path=f"cases/case-{number:03}.json",
            sha256=checksum,
        )
        for number, checksum in enumerate(_CHECKSUMS.split(), 1)
    )
    return [stage_oncorounds(json.loads(read_text(fetch(file)))) for file in files]


def stage_oncorounds(record: dict[str, Any]) -> Case:
    """A stage a round. The title is left out, since it gives the answer away."""
    patient, number = record["patient"], record["case_id"]
    opening = (
        f"{patient['demographics']['age']}-year-old {patient['demographics']['sex']}. "
        f"Chief complaint: {patient['chief_complaint']}\nVital signs: {patient['vital_signs']}"
    )
    stages = [_round(record, int(name), opening) for name in sorted(record["round_guides"])]
    return Case(
        id=f"oncorounds-{number}",
        stages=tuple(stages),
        reference=stages[-1].reference and stages[-1].reference.diagnosis,
        split="test" if number % 2 else "dev",
        source=f"OncoRounds, github.com/{_REPOSITORY} (MIT)",
    )


def _round(record: dict[str, Any], number: int, opening: str) -> Stage:
    guide, truth = record["round_guides"][str(number)], record["reference_standard"][f"round_{number}"]
    items = {
        key.replace("_", " "): item
        for key, item in record["info_items"].items()
        if item["available_round"] <= number
    }
    quoted = (
        max(
            (fuzz.partial_ratio(quote.lower(), item["content"].lower()), name) for name, item in items.items()
        )
        for quote in truth["key_findings_quotes"]
    )
    return Stage(
        name=f"round {number}",
        evidence=(
            *([Evidence(modality=PRESENTATION, text=opening)] if number == 1 else []),
            Evidence(modality=SETTING, text=f"{guide['setting']}. {guide['capabilities']}"),
            *(
                Evidence(modality="record", text=item["content"], topic=f"{name}: {item['valid_request_if']}")
                for name, item in items.items()
                if item["available_round"] == number
            ),
        ),
        decide=("plan",),
        reference=StageReference(
            diagnosis=truth["working_diagnosis"],
            differential=tuple(truth["differentials"]),
            decisions=tuple(Decision(kind="plan", name=step["action"]) for step in truth["treatment_plan"]),
            key_items=tuple(dict.fromkeys(name for likeness, name in quoted if likeness >= _QUOTED)),
        ),
    )
