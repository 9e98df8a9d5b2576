"""Fits the disease ranker.

python benchmarks/fit_ranker.py --out expert_router/knowledge/ranker/weights.json [--folds 5]

It comes first: the router, the questions and the library are fitted on its ranking. It needs the dev splits
of MAC, MedQA and NEJM, patients that it simulates from HPO's annotations, and medrbench/dev.jsonl in
EXPERT_ROUTER_DATA, which is not distributed. training_data.py describes it.

`--folds` also gives the share of held-out cases whose reference, by exact concept, is first or in the first
ten. The features and the penalty were chosen on the same cases, by held-out log loss.
"""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from training_data import Example, training_examples
from weights_output import fit_parser, write_fit

from expert_router.core.staging import about_patient
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import KnowledgeBase, load_knowledge
from expert_router.knowledge.ranker.features import RARE, disease_features
from expert_router.routing.conditional_logit import Array, fit

NEAR, SAMPLED = 450, 200
PENALTY = 4.0
IMPORTANCE = {"mac": 1.0, "medqa": 0.25, "nejm": 0.1, "medrbench": 0.18, "simulated": 0.1}
# Case reports mostly deny what their authors suspected, so unbounded these would count in a disease's favour.
AT_MOST = {
    "excluded": -2.0,
    "hallmarks_absent": -1.0,
    "excluded_findings": -0.5,
    "before_onset": 0.0,
    "x_linked_in_female": 0.0,
}
ROUGH_SCORE = {
    "topics": 1.5,
    "likelihood_of_best": 3,
    "name_share": 2,
    "named": 2,
    "protein": 5,
    "gene_of_subtype": 10,
    "prior_orpha": 1,
    "prior_popularity": 0.5,
    "prior_name_length": -1,
}


@dataclass
class Choice:
    """One stage of one case: the likeliest diseases, a sample of the rest, and "none of them"."""

    group: str
    case_id: str
    features: dict[str, Array]
    right: Array
    offsets: Array


def commonness_in(examples: list[Example], knowledge: KnowledgeBase) -> dict[str, float]:
    cases = [example.case for example in examples if example.source != "simulated"]
    counts = Counter[str]()
    for case in cases:
        reading = knowledge.read([item.text for stage in case.stages for item in stage.evidence if item.text])
        counts.update(
            {word for passage in reading.passages for sentence in passage.affirmed for word in sentence}
        )
        counts.update(knowledge.ontology.ids[finding] for finding in reading.present)
    return {
        name: round(count / len(cases), 3)
        for name, count in sorted(counts.items())
        if count > RARE * len(cases)
    }


def choices(
    examples: list[Example], knowledge: KnowledgeBase, commonness: dict[str, float]
) -> Iterator[Choice]:
    random = np.random.default_rng(0)
    for example in examples:
        texts: list[str] = []
        for number, stage in enumerate(example.case.stages, 1):
            texts += [item.text for item in about_patient(stage.evidence)]
            if not stage.evidence:
                continue
            features = disease_features(knowledge.index, knowledge.read(texts), commonness)
            rough = sum(weight * features[name] for name, weight in ROUGH_SCORE.items())
            rough[example.diseases] = np.inf
            order = np.argsort(-rough, kind="stable")
            options = np.r_[order[:NEAR], random.choice(order[NEAR:], SAMPLED, replace=False)]
            yield Choice(
                f"{example.source} stage {number}",
                example.case.id,
                {name: np.r_[column[options], 0] for name, column in features.items()}
                | {"none_of_them": np.r_[np.zeros(len(options)), 1]},
                np.r_[np.isin(options, example.diseases), not example.diseases],
                np.r_[np.zeros(NEAR), np.full(SAMPLED, np.log((len(order) - NEAR) / SAMPLED)), 0],
            )


def calibration(scores: Array, right: Array, importance: Array) -> dict[str, float]:
    """The map from the leading disease's share to the chance that it is right."""
    leaders = (np.arange(len(scores)), scores[:, :NEAR].argmax(axis=1))
    shares, hits = softmax(scores, axis=1)[leaders], right[leaders]

    def loss(shape: Array) -> float:
        chances = shape[0] * shares ** shape[1]
        return -importance @ np.log(np.where(hits, chances, 1 - chances))

    # Within these bounds, ten diseases never add up to more than 1.
    ceiling, power = minimize(loss, [0.7, 0.9], bounds=[(0.1, 0.7), (0.85, 2)]).x.round(3).tolist()
    return {"ceiling": ceiling, "power": power}


def main() -> None:
    parser = fit_parser(__doc__)
    parser.add_argument("--folds", type=int, default=0, help="also cross-validate, with this many folds")
    options = parser.parse_args()
    knowledge = load_knowledge(Sources.packaged())
    examples = training_examples(knowledge)
    commonness = commonness_in(examples, knowledge)
    data = list(choices(examples, knowledge, commonness))

    names = list(data[0].features)
    features = np.array(
        [np.column_stack(list(choice.features.values())) for choice in data], dtype=np.float32
    )
    right, offsets = np.array([c.right for c in data]), np.array([c.offsets for c in data])
    importance = np.array([IMPORTANCE[choice.group.split()[0]] for choice in data])
    penalties = np.array([0.0 if name in ("none_of_them", "thin_evidence") else PENALTY for name in names])
    bounds = [(-np.inf, AT_MOST.get(name, np.inf)) for name in names]

    def fitted(rows: Array) -> Array:
        return fit(features[rows], right[rows], offsets[rows], importance[rows], penalties, bounds)

    found = fitted(np.ones(len(data), dtype=bool)).round(3)
    *by_feature, none_of_them = found.tolist()
    real = np.array([not choice.group.startswith("simulated") for choice in data])
    weights = {
        "features": dict(zip(names[:-1], by_feature, strict=True)),
        "none_of_them": none_of_them,
        **calibration((features @ found + offsets)[real], right[real], importance[real]),
        "commonness": commonness,
    }
    write_fit(json.dumps(weights, indent=0), options.out)
    if not (folds := options.folds):
        return
    fold = np.array([zlib.crc32(choice.case_id.encode()) % folds for choice in data])
    scores = np.zeros(right.shape)
    for held_out in range(folds):
        scores[fold == held_out] = features[fold == held_out] @ fitted(fold != held_out)
    best_right = np.where(right, scores, -np.inf)[:, :-1].max(axis=1, keepdims=True)
    above = ((scores > best_right) * np.exp(offsets))[:, :-1].sum(axis=1)
    groups = np.array([choice.group for choice in data])
    surprise = logsumexp(scores + offsets, axis=1) - logsumexp(np.where(right, scores, -np.inf), axis=1)
    for group in dict.fromkeys(groups):
        places = above[groups == group]
        tops = f"top-1 {np.mean(places < 1):.3f}  top-10 {np.mean(places < 10):.3f}"
        print(f"{group:20} {tops}  log loss {surprise[groups == group].mean():.3f}", file=sys.stderr)


if __name__ == "__main__":
    main()
