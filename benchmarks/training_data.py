"""What the weights are fitted on: the dev splits, MedR-Bench's dev file, and simulated patients.

The dev splits are those of MAC, MedQA and NEJM, and the patients are drawn from HPO's annotations. The
MedR-Bench cases are read from medrbench/dev.jsonl in EXPERT_ROUTER_DATA, a line each with `id`,
`case_summary` and `diagnosis`. The selection behind the shipped weights, of 302 cases, is not distributed,
and another gives slightly different weights.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from expert_router import Case, InputError, load_cases
from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.knowledge.ranker.features import HALLMARK
from expert_router.text.words import split_words

SIMULATED = 300


@dataclass(frozen=True)
class Example:
    source: str
    case: Case
    diseases: list[int]
    """The reference's concepts. Empty if the knowledge base has none for it."""


def _medrbench(knowledge: KnowledgeBase) -> Iterator[Example]:
    path = Path(os.environ.get("EXPERT_ROUTER_DATA", ""), "medrbench", "dev.jsonl")
    if not path.is_file():
        raise InputError(
            "Fitting needs medrbench/dev.jsonl in EXPERT_ROUTER_DATA: cases of MAGIC-AI4Med/MedRBench, a "
            "line each with id, case_summary and diagnosis. That file is not distributed with this project."
        )
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        # Its diagnoses are whole sentences, which name the disease first.
        inside = named_spans(row["diagnosis"], split_words(row["diagnosis"]), knowledge.ontology.diseases)
        diseases = knowledge.ontology.link(row["diagnosis"]) or next((found for found, _, _ in inside), [])
        stages = re.split(r"(?m)^(?=.{0,8}Ancillary)", row["case_summary"], maxsplit=1)
        if diseases:
            yield Example("medrbench", Case(id=row["id"], stages=stages), diseases)


def _simulated(knowledge: KnowledgeBase) -> Iterator[Example]:
    """Patients drawn from the annotations, with stray findings and a look-alike that is denied."""
    index, labels, random = knowledge.index, knowledge.ontology.labels, np.random.default_rng(0)
    profiles = index.direct.T.tocsr()
    odds = (np.diff(profiles.indptr) >= 8) * np.exp(index.traits["popularity"] + 2 * index.traits["orpha"])
    for disease in random.choice(len(odds), SIMULATED, replace=False, p=odds / odds.sum()).tolist():
        own = profiles[[disease]]
        shown = random.choice(own.indices, random.integers(3, 7), replace=False, p=own.data / own.data.sum())
        stray = random.choice(profiles.indices, random.integers(2, 6))
        rival = int(
            random.choice([d for d in np.argsort(-index.topics @ index.topics[disease])[:4] if d != disease])
        )
        theirs = profiles[[rival]]
        lacking = np.setdiff1d(theirs.indices[theirs.data > HALLMARK], own.indices)[:2]
        text = f"The patient has {', '.join(labels[f] for f in [*shown, *stray])}."
        text += "".join(f" There is no {labels[f]}." for f in lacking)
        text += f" {labels[rival]} was ruled out." if random.random() < 0.3 else ""
        yield Example("simulated", Case(id=f"simulated-{disease}", stages=[text]), [disease])


def _meaningless(knowledge: KnowledgeBase) -> Iterator[Example]:
    """A few words at random, so that the ranker learns to say that nothing fits."""
    random, words = np.random.default_rng(0), knowledge.index.vocabulary.words
    for number in range(SIMULATED // 3):
        text = " ".join(random.choice(words, random.integers(1, 12)))
        yield Example("simulated", Case(id=f"meaningless-{number}", stages=[text]), [])


def training_examples(knowledge: KnowledgeBase) -> list[Example]:
    public = [
        Example(name, case, knowledge.ontology.link(str(case.reference)))
        for name in ("mac", "medqa", "nejm")
        for case in load_cases(name, split="dev")
    ]
    return [*public, *_medrbench(knowledge), *_simulated(knowledge), *_meaningless(knowledge)]
