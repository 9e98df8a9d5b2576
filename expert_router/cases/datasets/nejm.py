"""AgentClinic-NEJM: image challenges, as a history, test results and the vignette with its question.

The first two stages were derived from the vignette, which largely repeats them, so this set says little about
evidence that arrives over time. The options are never shown, so accuracy is not comparable with
multiple-choice figures. `NOT_A_DIAGNOSIS` goes by the question's wording alone, and a few flagged answers are
diseases all the same. The file does not name its reports, so the cases have no `article`.
"""

import re
from typing import Any

from expert_router.cases.datasets.nejm_history import plain_history
from expert_router.cases.datasets.nejm_results import plain_results
from expert_router.cases.datasets.rewriting import sentence_texts
from expert_router.core.case import NOT_A_DIAGNOSIS, QUESTION, Case, Evidence, Stage
from expert_router.files.downloads import PublicFile, fetch
from expert_router.files.json_records import read_records

FILE = PublicFile(
    folder="agentclinic",
    name="agentclinic_nejm_extended.jsonl",
    repository="SamuelSchmidgall/AgentClinic",
    commit="b6570edefb940857a7c334350656b29f9d984f24",
    path="agentclinic_nejm_extended.jsonl",
    sha256="d945305ee17ee1456053fbfe2e9d9c5e8b27d14538bf48ab8ace7306dc437b85",
)

_WITHOUT_OPTIONS = (
    (r"^Which of the following(?= is\b)", "What"),
    (r"\bwhich of the following(?= is\b)", "what"),
    (r"\b([Ww]hich) of the following (\w+)ies\b", r"\1 \2y"),
    (r"\b([Ww]hich) of the following (\w+[^\Wisu])s\b", r"\1 \2"),
    (r"\b([Ww]hich) of the following\b", r"\1"),
)
# The cause of the whole illness is its diagnosis; the cause of one finding may be an object or a mechanism.
_ASKS_FOR_DIAGNOSIS = re.compile(
    r"(?:^|, )what(?: is|['’]s) (?:the )?(?:most )?(?:likely )?"
    r"(?:diagnosis\b|(?:cause|etiology)(?: of .{0,200} (?:symptoms|presentation))?\?)",
    re.IGNORECASE,
)


def read_nejm() -> list[Case]:
    return [stage_nejm(record, row) for row, (_, record) in enumerate(read_records(fetch(FILE)))]


def stage_nejm(record: dict[str, Any], row: int) -> Case:
    """Cut one record into three stages. Of its options only the right one is read, as the reference."""
    *vignette, question = sentence_texts(record["question"])
    for pattern, replacement in _WITHOUT_OPTIONS:
        question = re.sub(pattern, replacement, question)
    [reference] = (answer["text"] for answer in record["answers"] if answer["correct"])

    history = Evidence(modality="history", text=plain_history(record["patient_info"]))
    results = Evidence(modality="tests", text=plain_results(record["physical_exams"]))
    picture = Evidence(modality="vignette", text=" ".join(vignette), image=record["image_url"])
    return Case(
        id=f"nejm-{row}",
        stages=(
            Stage(name="history", evidence=(history,)),
            Stage(name="examination and tests", evidence=(results,)),
            Stage(name="vignette", evidence=(picture, Evidence(modality=QUESTION, text=question))),
        ),
        reference=reference,
        split="test" if row % 2 else "dev",
        flags=() if _ASKS_FOR_DIAGNOSIS.search(question) else (NOT_A_DIAGNOSIS,),
        source=f"AgentClinic-NEJM, github.com/{FILE.repository} (MIT)",
    )
