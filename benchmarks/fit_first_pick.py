"""Fits which expert is picked first, from a case's opening evidence.

python benchmarks/fit_first_pick.py --out expert_router/routing/first_pick_weights.json

It comes third, after fit_router.py. It needs the dev splits of MAC, NEJM and MedQA, and
labels/routing/dev.tsv in EXPERT_ROUTER_DATA, with the columns `id`, `first` (the best expert) and `also`
(others that could be defended). Those labels are one model's, and no clinician's. They are not distributed.

It also gives the share of cases whose first expert is `first` or `also`: cross-validated, fitted on the other
two sets, and for three simpler ways to pick. Only the weights are held out. The features were chosen with
these cases in view, and one after reading MedQA's errors, so expect less on other cases.
"""

import csv
import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from weights_output import fit_parser, write_fit

from expert_router import Case, InputError, load_cases
from expert_router.core.routing import Situation
from expert_router.core.staging import NumberedEvidence, about_patient, numbered
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.routing.conditional_logit import fit
from expert_router.routing.first_pick import FirstPick
from expert_router.routing.top_k import TopKRouter
from expert_router.text.encoder import load_encoder

SETS = ("mac", "nejm", "medqa")
FOLDS = 10
PENALTY = 0.3

Opening = tuple[NumberedEvidence, ...]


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
    """Each case counts twice: once for its `first` expert, and once for any that could be defended."""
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


def held_out_scores(
    features: np.ndarray, first: np.ndarray, defensible: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    scores = np.zeros(first.shape)
    for held in (folds == fold for fold in np.unique(folds)):
        scores[held] = features[held] @ fit_weights(features[~held], first[~held], defensible[~held])
    return scores


def baselines(roster: Roster, openings: list[Opening], defensible: np.ndarray) -> dict[str, np.ndarray]:
    """The scores of simpler ways to pick."""
    texts = [" ".join(item.text for item in about_patient(evidence)) for evidence in openings]
    profiles = load_encoder().encode([f"{p.field}: {p.attends_to}" for p in roster.profiles])
    router = TopKRouter(roster, 1)
    ranked = [
        router.rank(replace(router.outlook(at_start(roster, e)), opening=None), roster.ids) for e in openings
    ]
    return {
        "always the same expert": np.broadcast_to(defensible.mean(axis=0), defensible.shape),
        "nearest profile by cosine": load_encoder().encode(texts) @ profiles.T,
        "the later stages' signals": np.array([np.isin(roster.ids, r.scores[0].expert) for r in ranked]),
    }


def at_start(roster: Roster, evidence: Opening) -> Situation:
    return Situation(
        experts=tuple(roster.ids),
        evidence=evidence,
        new_evidence=evidence,
        stages_to_come=1,
        differential=(),
        earlier_opinions=(),
        discussion=(),
        round=0,
        notes={},
    )


def report(scores: dict[str, np.ndarray], defensible: np.ndarray, sources: np.ndarray) -> None:
    print("Cases whose first expert is `first` or `also`. The labels are a model's.", file=sys.stderr)
    print(f"{'':32}", *(f"{name:>16}" for name in SETS), file=sys.stderr)
    for method, values in scores.items():
        hits = defensible[np.arange(len(values)), values.argmax(axis=1)]
        cells = (f"{own.mean():.1%} {own.sum()}/{len(own)}" for own in (hits[sources == s] for s in SETS))
        print(f"{method:32}", *(f"{cell:>16}" for cell in cells), file=sys.stderr)


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    examples = labelled_cases()
    roster = Roster(load_profiles(), load_knowledge(Sources.packaged()))
    openings = [numbered(example.case.stages[0].evidence, 0, 1) for example in examples]
    measured = list(map(FirstPick(roster).features, openings))
    features = np.array([np.column_stack(list(columns.values())) for columns in measured])
    first = np.array([np.isin(roster.ids, example.first) for example in examples])
    defensible = first | np.array([np.isin(roster.ids, example.also) for example in examples])
    sources, folds = np.array([example.source for example in examples]), np.arange(len(examples)) % FOLDS
    scores = {
        f"first pick, {FOLDS} folds": held_out_scores(features, first, defensible, folds),
        "first pick, fitted on other sets": held_out_scores(features, first, defensible, sources),
    }
    report(scores | baselines(roster, openings, defensible), defensible, sources)
    weights = fit_weights(features, first, defensible).round(2).tolist()
    write_fit(json.dumps(dict(zip(measured[0], weights, strict=True)), indent=1), out)


if __name__ == "__main__":
    main()
