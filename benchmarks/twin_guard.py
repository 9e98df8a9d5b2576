"""How many of MedQA's twins in USMLE are withheld, and what accuracy reads when none is.

python benchmarks/twin_guard.py [--split test]

A case's twin is taken to be the row with the same answer that shares most of its words. That also counts rows
which are no twins, so the recall is a lower bound. The guard is given the whole case as in a run, then no
reference, and then only the history, as early in a consultation. Accuracy is that of knowledge experts with
USMLE as their library, by exact concept.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

from markdown_table import print_table

from expert_router import Case, ExpertRouter, load_cases
from expert_router.cases.twins import trace_of
from expert_router.eval.statistics import wilson
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.memory.library.opening import open_collections
from expert_router.memory.library.screening import Screen
from expert_router.memory.library.sources import open_source
from expert_router.memory.library.view import Library
from expert_router.text.words import name_key, word_keys


def words_of(case: Case) -> set[str]:
    return {word for stage in case.stages for item in stage.evidence for word in word_keys(item.text)}


def origins(cases: list[Case]) -> dict[str, str]:
    """For each case, the row with the same answer that shares most of its words, however few."""
    rows: dict[str, list[Case]] = {}
    for row in load_cases("usmle"):
        rows.setdefault(name_key(str(row.reference)), []).append(row)
    return {
        case.id: max(same, key=lambda row: len(words_of(row) & words_of(case)) / len(words_of(row))).id
        for case in cases
        if (same := rows.get(name_key(str(case.reference))))
    }


def recall_rows(cases: list[Case]) -> list[list[str]]:
    knowledge, twins = load_knowledge(Sources.packaged()), origins(cases)
    library = Library(open_collections([open_source("usmle")], knowledge.index), knowledge)
    shown = {
        "the whole case": lambda case: {},
        "no reference": lambda case: {"reference": None},
        "no reference, and the history alone": lambda case: {"reference": None, "stages": case.stages[:1]},
    }
    rows = []
    for name, hidden in shown.items():
        withheld = {c.id: library.view(trace_of(c.model_copy(update=hidden(c)))).withheld for c in cases}
        found = sum(twin in withheld[case] for case, twin in twins.items())
        recall = wilson(found, len(twins))
        others = (sum(map(len, withheld.values())) - found) / len(cases)
        rows.append(
            [
                name,
                f"{found} of {len(twins)}",
                f"{recall:.1%}",
                f"{others:.2f}",
            ]
        )
    return rows


def accuracy_row(name: str, cases: list[Case]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        final = (
            ExpertRouter(library="usmle")
            .run(cases, Path(folder, "run"), progress=False)
            .summary.figures.final
        )
    return [name, f"{final.top_1:.1%}", f"{final.top_10:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    cases = load_cases("medqa", split=parser.parse_args().split)
    print_table(
        ["the guard is given", "twins withheld", "recall", "other rows withheld a case"], recall_rows(cases)
    )
    guarded = accuracy_row("with the guard", cases)
    with patch.object(Screen, "withheld", lambda screen, case: {}):
        print_table(["by exact concept", "top-1", "top-10"], [guarded, accuracy_row("without it", cases)])


if __name__ == "__main__":
    main()
