"""Fits the weights that find a text's conclusion.

python benchmarks/fit_conclusions.py --out expert_router/eval/scoring/weights.json

It is the first of the score's three fits, before fit_sameness.py and fit_verdicts.py. It needs the
model-written examples in written/, and the dev splits of all the sets in labelled_pairs.py. Of those, medask,
dxgpt, medrbench and oncorounds are not distributed.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from labelled_pairs import WRITTEN, labelled_pairs, written_rows
from weights_output import fit_parser, write_fit

from expert_router.eval.scoring.candidates import CandidateName
from expert_router.eval.scoring.choices import Choices, Features
from expert_router.eval.scoring.conclusion import choose, merit
from expert_router.eval.scoring.extent import statement_span
from expert_router.eval.scoring.phrases import PhrasedText
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sources import Sources
from expert_router.routing.conditional_logit import fit

PENALTY, RAREST_FEATURE, MOST_OPTIONS, FOLDS = 3.0, 8, 60, 5
IS_A_HISTORY = re.compile(r"history|significant|,.*,", re.IGNORECASE)
HAS_A_VERB = re.compile(r"\b(?:is|are|was|were|has|have|can|may|should)\b|[:\n]")


@dataclass
class Example:
    source: str
    choices: Choices
    right: list[CandidateName]
    importance: float
    concludes: bool = True


def choices_of(text: str) -> Choices:
    ontology = load_ontology(Sources.packaged())
    return Choices(PhrasedText(text, ontology), ontology)


def marked() -> Iterator[Example]:
    """Model-written texts, with the conclusion between ⟦ and ⟧."""
    for text in re.split(r"^=====\n", (WRITTEN / "conclusions.txt").read_text("utf-8"), flags=re.MULTILINE):
        marks = [(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(re.finditer("⟦[^⟧]*⟧", text))]
        choices = choices_of(re.sub("[⟦⟧]", "", text).rstrip())
        inside = [[c for c in choices.candidates if a < c.span[1] and c.span[0] < b] for a, b in marks]
        right = [next((c for c in found if c.is_illness), found[0]) for found in inside if found]
        yield Example("written", choices, right, 1.0, bool(marks))


def from_dev() -> Iterator[Example]:
    """A bare diagnosis begins with its name, a ranking with its answer, and notes and reports have none."""
    names = {
        text
        for name in ("medask", "medrbench", "oncorounds", "CRAFT-MD")
        for pair in labelled_pairs(name, "dev")
        for text in (pair.reference, pair.prediction)
        if not HAS_A_VERB.search(text.partition(". ")[0])
    }
    names |= {
        text for row in written_rows("pairs.tsv")[::4] for text in (row["reference"], row["prediction"])
    }
    for text in sorted(names):
        choices = choices_of(text)
        if choices.candidates:
            first = choices.candidates[0].span[0]
            right = [
                c
                for c in choices.candidates
                if statement_span(choices.phrased, c, choices.candidates)[0] == first
            ]
            yield Example("names", choices, right, 0.5 if ". " in text else 0.15)
    for pair in labelled_pairs("dxgpt", "dev"):
        choices = choices_of(pair.prediction)
        if choices.rankings:
            yield Example("rankings", choices, choices.rankings[0][:1], 0.15)
    notes, claims = ({p.reference for p in labelled_pairs(name, "dev")} for name in ("MTS-Dialog", "K-QA"))
    reports = {row[side] for row in written_rows("reports.tsv") for side in ("reference", "prediction")}
    claims |= set((WRITTEN / "notes.txt").read_text("utf-8").splitlines())
    for text in sorted(notes | claims | reports):
        if (
            HAS_A_VERB.search(text)
            or ". " in text
            or (text in claims and len(text.split()) > 4)
            or IS_A_HISTORY.search(text)
        ):
            yield Example("no conclusion", choices_of(text), [], 0.7, False)


def weights_for(choices: list[tuple[list[Features], list[bool], float]]) -> Features:
    """Each choice has its options, which of them are right, and its importance."""
    counts = Counter(name for options, _, _ in choices for name in set().union(*options))
    names = sorted(name for name, count in counts.items() if count >= RAREST_FEATURE)
    width = max(len(options) for options, _, _ in choices)
    features = np.zeros((len(choices), width, len(names)), dtype=np.float32)
    right, offsets = np.zeros(features.shape[:2], dtype=bool), np.full(features.shape[:2], -1e4)
    for row, (options, is_right, _) in enumerate(choices):
        right[row, : len(options)], offsets[row, : len(options)] = is_right, 0
        features[row, : len(options)] = [[option.get(name, 0) for name in names] for option in options]
    importance, penalties = np.array([choice[2] for choice in choices]), np.full(len(names), PENALTY)
    weights = fit(features, right, offsets, importance, penalties, [(-20, 20)] * len(names))
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def fitted(examples: list[Example]) -> dict[str, Features]:
    choice = weights_for(
        [
            (list(map(e.choices.of, kept)), [c in e.right for c in kept], e.importance)
            for e in examples
            if set(kept := e.choices.candidates[:MOST_OPTIONS]) & set(e.right)
        ]
    )
    concluding = weights_for(
        [
            (
                [{}, e.choices.of_concluding(choose(e.choices, choice))],
                [not e.concludes, e.concludes],
                e.importance,
            )
            for e in examples
        ]
    )
    return {"choice": choice, "concluding": concluding}


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    examples = [e for e in (*marked(), *from_dev()) if e.choices.candidates]
    hits = defaultdict(list)
    for fold in range(FOLDS):
        weights = fitted([e for number, e in enumerate(examples) if number % FOLDS != fold])
        for e in examples[fold::FOLDS]:
            best = choose(e.choices, weights["choice"])
            odds = merit(e.choices.of_concluding(best), weights["concluding"])
            hits[e.source, "whether it concludes"].append((odds > 0) == e.concludes)
            if e.concludes:
                hits[e.source, "which the conclusion is"].append(best in e.right)
    for (source, question), found in sorted(hits.items()):
        print(
            f"{source}, {question}: right in {np.mean(found):.1%} of {len(found)} held-out texts",
            file=sys.stderr,
        )
    write_fit(json.dumps(fitted(examples), indent=0), out)


if __name__ == "__main__":
    main()
