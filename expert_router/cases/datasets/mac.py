"""MAC: rare-disease case reports, as an initial presentation and further tests.

References are kept as published. Some look wrong, and those of mac-28, mac-134 and mac-136 end in
"(repeated)". A section that only says that nothing was reported is kept too.
"""

import json
from typing import Any

from expert_router.core.case import Case, Evidence, Stage
from expert_router.files.decoding import read_text
from expert_router.files.downloads import PublicFile, fetch

FILE = PublicFile(
    folder="mac",
    name="rare_disease_302.json",
    repository="geteff1/Multi-agent-conversation-for-disease-diagnosis",
    commit="896a5deb4d6db7a2c872630a6638da4da3b0f4d4",
    path="dataset/rare_disease_302.json",
    sha256="d9f4acfb291f300b2f73e20c66578f9fc7774d0e37d7a563440f1ac48c005b2c",
)

_MODALITIES = {
    "Basic Information": "demographics",
    "Clinical Presentation": "presentation",
    "Physical Examination": "examination",
    "Past Medical History": "history",
    "Initial Test Results": "tests",
    "Further Diagnostic Tests": "tests",
}


def read_mac() -> list[Case]:
    return [stage_mac(record) for record in json.loads(read_text(fetch(FILE)))["Cases"]]


def stage_mac(record: dict[str, Any]) -> Case:
    """Cut one record into the initial presentation and what the follow-up adds to it."""
    initial = _sections(record["Initial Presentation"])
    follow_up = _sections(record["Follow-up Presentation"])
    new = {title: text for title, text in follow_up.items() if text != initial.get(title)}
    return Case(
        id=f"mac-{record['Number']}",
        stages=(_stage("initial presentation", initial), _stage("follow-up", new)),
        reference=record["Final Name"],
        split="test" if record["Number"] % 2 else "dev",
        source=f"MAC, github.com/{FILE.repository} (MIT)",
        article=str(record.get("Case URL", "")),  # Despite its name, a PMID or a PMCID.
    )


def _sections(presentation: str) -> dict[str, str]:
    # The inner JSON is a model's reply: some start with a line of chat, or hold raw line breaks.
    reply = json.loads(presentation)
    sections, _ = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))
    return dict(sections)


def _stage(name: str, sections: dict[str, str]) -> Stage:
    evidence = (Evidence(modality=_MODALITIES[title], text=text) for title, text in sections.items())
    return Stage(name=name, evidence=tuple(evidence))
