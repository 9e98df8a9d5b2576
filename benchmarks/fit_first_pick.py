"""Fits the first pick on the dev cases, as in expert_router/routing/first_pick_weights.json."""

import csv
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from weights_output import fit_parser, write_fit

from expert_router import Case, InputError, load_cases
from expert_router.core.staging import numbered
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.routing.conditional_logit import fit
from expert_router.routing.first_pick import FirstPick

SETS = ("mac", "nejm", "medqa")
FOLDS = 10
PENALTY = 0.3


@dataclass(frozen=True)
class Labelled:
    source: str
    case: Case
    first: str
    also: list[str]


def labelled_cases() -> list[Labelled]:
    path = Path(os.environ.get("EXPERT_ROUTER_DATA", ""), "labels", "routing", "dev.tsv")
    if not path.is_file():
        raise InputError("Fitting needs labels/routing/dev.tsv in EXPERT_ROUTER_DATA.")
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    labels = {row["id"]: (row["first"], row["also"].split()) for row in rows}
    return [Labelled(name, case, *labels[case.id]) for name in SETS for case in load_cases(name, split="dev")]


def fit_weights(features: np.ndarray, first: np.ndarray, defensible: np.ndarray) -> np.ndarray:
    right = np.concatenate([first, defensible])
    count = features.shape[2]
    return fit(
        np.concatenate([features, features]),
        right,
        np.zeros(right.shape),
        np.ones(len(right)),
        np.full(count, PENALTY),
        [(-99, 99)] * count,
    )


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    roster = Roster(load_profiles(), load_knowledge(Sources.packaged()))
    examples, pick = labelled_cases(), FirstPick(roster)
    measured = [pick.features(numbered(example.case.stages[0].evidence, 0, 1)) for example in examples]
    features = np.array([np.column_stack(list(columns.values())) for columns in measured])
    first = np.array([np.isin(roster.ids, example.first) for example in examples])
    defensible = first | np.array([np.isin(roster.ids, example.also) for example in examples])
    folds, scores = np.arange(len(examples)) % FOLDS, np.zeros(first.shape)
    for held in (folds == fold for fold in range(FOLDS)):
        scores[held] = features[held] @ fit_weights(features[~held], first[~held], defensible[~held])
    hits = defensible[np.arange(len(examples)), scores.argmax(axis=1)]
    for name in SETS:
        print(name, f"{hits[[example.source == name for example in examples]].mean():.3f}", file=sys.stderr)
    weights = fit_weights(features, first, defensible).round(2).tolist()
    write_fit(json.dumps(dict(zip(measured[0], weights, strict=True)), indent=1), out)


if __name__ == "__main__":
    main()
