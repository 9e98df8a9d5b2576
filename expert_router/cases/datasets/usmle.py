"""CRAFT-MD's solved vignettes: examination questions and dermatology cases, each as one stage.

AgentClinic-MedQA was rewritten from these questions, so the two sets are not independent.
"""

import csv
import io
import re

from expert_router.cases.datasets.rewriting import sentence_texts
from expert_router.core.case import NOT_A_DIAGNOSIS, QUESTION, Case, Evidence, Stage
from expert_router.files.decoding import read_text
from expert_router.files.downloads import PublicFile, fetch

FILE = PublicFile(
    folder="library/usmle",
    name="usmle_and_derm_dataset.csv",
    repository="rajpurkarlab/craft-md",
    commit="3bb2737d4fae5d64694d38456f878c2c5d35576a",
    path="data/usmle_and_derm_dataset.csv",
    sha256="8990d756d1eb2a795cd0cfddc350c6e031eacd1090140099982befbbe2c39d7e",
)

_OPTIONS = re.compile(r"\b(?:(W)|w)hich of the following(?= (?:is|are|would|will|best|most)\b)")
_ASKS_FOR_DIAGNOSIS = re.compile(
    r"\b(?:is|be|what['’]s) (?:(?:the|this|her|his|your|a|patient['’]s|most|likely|probable|best|correct"
    r"|appropriate|accurate|underlying|primary|definitive) ){0,6}diagnosis\b",
    re.IGNORECASE,
)


def read_usmle() -> list[Case]:
    rows = csv.DictReader(io.StringIO(read_text(fetch(FILE))))
    return [stage_usmle(record, row) for row, record in enumerate(rows)]


def stage_usmle(record: dict[str, str], row: int) -> Case:
    """Of its options only the right one is read, as the reference."""
    text = record["case_vignette"].strip('" \n')
    question = sentence_texts(text)[-1].rpartition("\n")[2] if text.endswith("?") else ""
    asked = _OPTIONS.sub(lambda found: "What" if found[1] else "what", question)
    evidence = (
        Evidence(modality="vignette", text=text.removesuffix(question) or text),
        Evidence(modality=QUESTION, text=asked.replace(" of the following", "")),
    )
    return Case(
        id=f"usmle-{row}",
        stages=(Stage(name="vignette", evidence=evidence),),
        reference=record["answer"].strip('" \n'),
        split="test" if row % 2 else "dev",
        flags=(NOT_A_DIAGNOSIS,) if question and not _ASKS_FOR_DIAGNOSIS.search(question) else (),
        source=f"CRAFT-MD, github.com/{FILE.repository} (MIT)",
    )
