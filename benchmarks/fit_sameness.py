"""Fits how alike two names are, where no rule or vocabulary decides.

python benchmarks/fit_sameness.py --out expert_router/knowledge/ontology/sameness/weights.json

It is the second of the score's three fits, after fit_conclusions.py and before fit_verdicts.py. It needs the
model-written pairs in written/, and the dev splits of medask, medrbench and dxgpt. Those three are not
distributed, and labelled_pairs.py describes them.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
from labelled_pairs import labelled_pairs, written_rows
from weights_output import fit_parser, write_fit

from expert_router.eval.scoring.facts import FactReader
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sameness import Sameness, load_sameness
from expert_router.knowledge.ontology.sameness.evidence import PairEvidence
from expert_router.knowledge.ontology.sameness.pairing import IN_FULL
from expert_router.knowledge.ontology.sources import Sources
from expert_router.routing.conditional_logit import fit

PENALTY, FOLDS, CUT = 2.0, 5, 0.65
IMPORTANCE = {"written": 0.4, "mismatched": 1.0, "medask": 2.0, "medrbench": 2.0, "dxgpt": 1.0}
SPEAK_FOR = ("nearness", "all ", "one disease", "a disease below")


@dataclass
class Example:
    source: str
    features: dict[str, float]
    is_right: bool


def pairs() -> Iterator[tuple[str, str, str, bool]]:
    """The written pairs are mostly hard ones. Answers to other cases show what a plain miss is like."""
    written = written_rows("pairs.tsv")
    for row in written:
        yield "written", row["prediction"], row["reference"], row["relation"] in ("same", "specific")
    for row, other in zip(written[::2], Random(0).sample(written, len(written)), strict=False):
        if row["reference"] != other["reference"]:
            yield "mismatched", other["prediction"], row["reference"], False
    for name in ("medask", "medrbench", "dxgpt"):
        yield from ((name, p.prediction, p.reference, bool(p.label)) for p in labelled_pairs(name, "dev"))


def undecided(sameness: Sameness, prediction: str, reference: str) -> list[PairEvidence]:
    """The names that could be the reference's first diagnosis, if no rule has found it already."""
    ours, theirs = (FactReader(text, sameness).diagnosed.diagnosis for text in (prediction, reference))
    if ours is None or theirs is None:
        return []
    options = sameness.options(ours, theirs)
    if any(
        not isinstance(o, PairEvidence) and o.relation in IN_FULL
        for listed in options.values()
        for o in listed
    ):
        return []
    return (
        [o for o in options[0, 0] if isinstance(o, PairEvidence)]
        if isinstance(options[0, 0][0], PairEvidence)
        else []
    )


def examples(sameness: Sameness) -> list[Example]:
    found = [(source, undecided(sameness, *texts), is_right) for source, *texts, is_right in pairs()]
    sameness.similarity.prepare(text for _, listed, _ in found for option in listed for text in option.texts)
    return [
        Example(
            source,
            max((o.features(sameness.similarity) for o in listed), key=lambda f: -f["share not implied"]),
            is_right,
        )
        for source, listed, is_right in found
        if listed
    ]


def fitted(examples: list[Example]) -> dict[str, float]:
    """What speaks for two names being one may not weigh against it, nor the other way round."""
    names = list(examples[0].features)
    features = np.array([[np.zeros(len(names)), [e.features[name] for name in names]] for e in examples])
    right = np.array([[not e.is_right, e.is_right] for e in examples])
    bounds = [
        (-20, 20) if name == "bias" else (0, 20) if name.startswith(SPEAK_FOR) else (-20, 0) for name in names
    ]
    penalties = np.array([0 if name == "bias" else PENALTY for name in names])
    importance = np.array([IMPORTANCE[e.source] for e in examples])
    weights = fit(features, right, np.zeros(right.shape), importance, penalties, bounds)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    found = examples(load_sameness(load_ontology(Sources.packaged())))
    chances = np.zeros(len(found))
    for fold in range(FOLDS):
        weights = fitted([e for number, e in enumerate(found) if number * FOLDS // 40 % FOLDS != fold])
        for number, e in enumerate(found):
            if number * FOLDS // 40 % FOLDS == fold:
                chances[number] = 1 / (
                    1 + np.exp(-sum(weights[n] * value for n, value in e.features.items()))
                )
    for source in IMPORTANCE:
        rows = [number for number, e in enumerate(found) if e.source == source]
        right, taken = np.array([found[n].is_right for n in rows]), chances[rows] >= CUT
        print(
            f"{source}: {len(rows)} pairs left to the weights, {right.sum()} right. "
            f"Held out, {taken.sum()} are accepted, and {right[taken].sum()} of those are right.",
            file=sys.stderr,
        )
    shipped = {"cut": CUT, "weights": fitted(found)}
    write_fit(json.dumps(shipped, indent=0), out)


if __name__ == "__main__":
    main()
