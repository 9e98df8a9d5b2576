"""Pairs of text, labelled by people or by models.

The sets that people labelled are downloaded. Their even cases are dev, and their odd ones test.

Those that models graded are read from labels/NAME/pairs.csv in EXPERT_ROUTER_DATA, with the columns `case`,
`prediction`, `reference`, `label` and `split`. They were made from the published results that NOTICE.md
names, and are not distributed:

  medask      the first name of a list, graded by GPT-4o
  dxgpt       whole replies with ranked lists, graded by GPT-4, whose grades are noisy
  medrbench   sentences, against references that are sentences too, graded by GPT-4o
  oncorounds  staged haematology conclusions of a few cases, graded by a model's vote
"""

import csv
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from expert_router import InputError
from expert_router.files.downloads import PublicFile, fetch


@dataclass(frozen=True)
class Labelled:
    case: int
    prediction: str
    reference: str
    label: float

    @property
    def is_identical(self) -> bool:
        return self.prediction.lower().strip(". ") == self.reference.lower().strip(". ")


def _rows(folder: str, repository: str, commit: str, path: str, sha256: str) -> list[list[str]]:
    name = path.rpartition("/")[2]
    file = PublicFile(
        folder=f"labels/{folder}", name=name, repository=repository, commit=commit, path=path, sha256=sha256
    )
    with fetch(file).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def _records(rows: list[list[str]]) -> list[dict[str, str]]:
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def craft_md() -> Iterator[Labelled]:
    """A dermatologist counted the right answers among five. Keep the cases where that settles each one."""
    rows = _rows(
        "craft-md",
        "rajpurkarlab/craft-md",
        "3bb2737d4fae5d64694d38456f878c2c5d35576a",
        "results/expert_annotations/validation_graderai.csv",
        "365d016eb3628e2e1ca76a4fa5a1886eb1d10521f3eb20d5676c1ed3b398e00a",
    )
    for case, *trials, reference, count in list(zip(*rows[2:10], strict=True))[1:]:
        answers = [trial.strip() for trial in trials if trial.strip() not in ("none", "multiple", "")]
        if not count.strip().isdigit():
            continue
        distinct = list(dict.fromkeys(answers))
        subsets = ([a for n, a in enumerate(distinct) if mask >> n & 1] for mask in range(2 ** len(distinct)))
        fitting = [right for right in subsets if sum(map(answers.count, right)) == int(count)]
        if len(fitting) == 1:
            number = int(case.removeprefix("case_"))
            yield from (
                Labelled(number, answer, reference.strip(), answer in fitting[0]) for answer in distinct
            )


def mts_dialog() -> Iterator[Labelled]:
    """Four systems' summaries of each dialogue, with the fact F1 of the authors' manual evaluation."""
    source = ("mts-dialog", "abachaa/MTS-Dialog", "3ff0801933608d6f570468c13125125fb5cabdea")
    texts = _rows(
        *source,
        "Correlation-Study/MTS-Dialog-Automatic-Summaries-ValidationSet.csv",
        "0ee4261f33f7001643cfb88779bf2af49a6e1829e70460bb9b67917d48276f2d",
    )
    scores = _rows(
        *source,
        "Correlation-Study/MTS-Dialog-Manual-Scores4CorrelationStudy.csv",
        "48344ac1ea8a8c8dc6286cebc59b734bbe29d821e32bd3cfefb4c72f0b70088d",
    )
    for text, score in zip(_records(texts), _records(scores), strict=True):
        pair = text["Automatic Summary"].strip(), text["Reference Summary"].strip()
        yield Labelled(int(text["ID"]), *pair, float(score["FactualF1"]))


def k_qa() -> Iterator[Labelled]:
    """Whether an answer entails one fact, by the majority of three physicians."""
    rows = _rows(
        "k-qa",
        "Itaymanes/K-QA",
        "ef403d012e199fcfa0d8c02b38a96ff95164f4d0",
        "dataset/NLI_medical_annotator.csv",
        "98372a3feea2ac7b445357ec2ab2e6f6251ecd72ad03a102ea4e4cdf53956779",
    )
    questions: dict[str, int] = {}
    for row in _records(rows):
        case = questions.setdefault(row["Question"], len(questions))
        yield Labelled(
            case, row["answer"].strip(), row["claim"].strip(), row["majority_label"] == "Entailment"
        )


SETS = {"CRAFT-MD": craft_md, "MTS-Dialog": mts_dialog, "K-QA": k_qa}
GRADED_BY_MODELS = ("medask", "dxgpt", "medrbench", "oncorounds")
WRITTEN = Path(__file__).with_name("written")


def graded_answers(name: str, split: str) -> list[Labelled]:
    """Real models' answers, as another model graded them. Only full marks count as right."""
    path = Path(os.environ.get("EXPERT_ROUTER_DATA", ""), "labels", name, "pairs.csv")
    if not path.is_file():
        raise InputError(
            f"This needs labels/{name}/pairs.csv in EXPERT_ROUTER_DATA, with the columns case, prediction, "
            "reference, label and split. It is made from published results, which NOTICE.md names, and is "
            "not distributed with this project."
        )
    with path.open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["split"] == split]
    cases = {case: number for number, case in enumerate(dict.fromkeys(row["case"] for row in rows))}
    return [Labelled(cases[r["case"]], r["prediction"], r["reference"], float(r["label"]) == 1) for r in rows]


def written_rows(name: str) -> list[dict[str, str]]:
    with (WRITTEN / name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def labelled_pairs(name: str, split: str) -> list[Labelled]:
    if name in GRADED_BY_MODELS:
        return graded_answers(name, split)
    return [pair for pair in SETS[name]() if pair.case % 2 == (split == "test")]
