"""How often a request releases the right item, and the fit of the matcher's weights.

python benchmarks/matcher.py [dev] [--out expert_router/seeking/ranking.json]

The fit comes before fit_questions.py. It needs the requests that real models made in the dev cases of
OncoRounds, in labels/oncorounds/requests-dev.csv under EXPERT_ROUTER_DATA, with the columns `case`, `round`,
`request`, `held`, `item` and `outcome`. They are from its makers' logs, and are not distributed.

A request's label is what the makers' model gatekeeper did: it released an item, or said "not yet", and then
the matcher should release nothing. Each case is held out in turn, and the baseline is the nearest heading by
embedding. The rules, the features and one setting of the fit were chosen with these requests in view, so
expect less on others. The intervals take the requests as independent.

The charts of other fields in requests/, with their requests and labels, are model-written, and need no other
file. The matcher was tuned on their dev split, and only the mistakes on dev are ever shown.
"""

import csv
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from markdown_table import print_table
from weights_output import fit_parser, write_fit

from expert_router import Case, load_cases
from expert_router.core.inquiry import Answer
from expert_router.eval.statistics import wilson
from expert_router.routing import conditional_logit
from expert_router.seeking.items import Item, items_of
from expert_router.seeking.matching import asks_for_the_answer, embedded
from expert_router.seeking.ranking import Match
from expert_router.seeking.source import REFUSAL, Chart, answer_with

PENALTY = 1.0
TOO_EARLY = 4.0
"""How much a request that came too early counts in the fit. They are few, and must get no other item."""


@dataclass(frozen=True)
class Asked:
    """A real model's request, and the item that the makers' gatekeeper took it for."""

    case: str
    items: list[Item]
    text: str
    stage: int
    held: list[str]
    item: str
    was_released: bool

    @cached_property
    def match(self) -> Match:
        return Match(self.text, self.items, self.stage, self.held)

    def answer(self, weights: dict[str, float]) -> Answer:
        if asks_for_the_answer(self.text):
            return REFUSAL
        return answer_with(self.match.meant(weights), self.stage, self.held)

    def nearest_heading(self) -> Answer:
        new = [item for item in self.items if item.label not in self.held]
        cosines = embedded(tuple(item.heading for item in new)) @ embedded((self.text,))[0]
        return answer_with(new[cosines.argmax()], self.stage, self.held)

    def is_right(self, answer: Answer) -> bool:
        return (
            answer.outcome == "released" and answer.item == self.item
            if self.was_released
            else not answer.evidence
        )


def real_requests(path: Path) -> Iterator[Asked]:
    items = {case.id: items_of(case.stages) for case in load_cases("oncorounds", split="dev")}
    with path.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            case = f"oncorounds-{row['case']}"
            item, *held = (key.replace("_", " ") for key in (row["item"], *row["held"].split()))
            yield Asked(
                case, items[case], row["request"], int(row["round"]), held, item, row["outcome"] == "released"
            )


def fitted(requests: list[Asked]) -> dict[str, float]:
    choices = [
        asked for asked in requests if asked.item in [asked.items[p].label for p in asked.match.candidates]
    ]
    names = list(choices[0].match.features)
    shape = len(choices), max(len(asked.match.candidates) for asked in choices)
    features, right, offsets = np.zeros((*shape, len(names))), np.zeros(shape, bool), np.full(shape, -1e4)
    for row, asked in enumerate(choices):
        places = asked.match.candidates
        features[row, : len(places)] = np.column_stack(list(asked.match.features.values()))[places]
        right[row, : len(places)] = [asked.items[place].label == asked.item for place in places]
        offsets[row, : len(places)] = 0
    importance = np.array([1.0 if asked.was_released else TOO_EARLY for asked in choices])
    weights = conditional_logit.fit(
        features, right, offsets, importance, np.full(len(names), PENALTY), [(0, 50)] * len(names)
    )
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def share(verdicts: list[bool]) -> str:
    return f"{sum(verdicts)} of {len(verdicts)}, {wilson(sum(verdicts), len(verdicts)):.3f}"


def print_real(requests: list[Asked], weights: dict[str, float], *, with_mistakes: bool) -> None:
    cases = Counter(asked.case for asked in requests)
    without = {case: fitted([asked for asked in requests if asked.case != case]) for case in cases}
    matchers: dict[str, Callable[[Asked], Answer]] = {
        "the nearest heading by embedding": Asked.nearest_heading,
        "the chart, fitted without the request's case": lambda asked: asked.answer(without[asked.case]),
        "the chart, fitted on all": lambda asked: asked.answer(weights),
    }
    rows = []
    for name, matcher in matchers.items():
        verdicts = [(asked, asked.is_right(matcher(asked))) for asked in requests]
        given, kept = ([right for a, right in verdicts if a.was_released == kind] for kind in (True, False))
        by_case = [np.mean([r for a, r in verdicts if a.was_released and a.case == case]) for case in cases]
        rows.append([name, share(given), f"{min(by_case):.3f} to {max(by_case):.3f}", share(kept)])
    for asked in requests if with_mistakes else ():
        if not asked.is_right(answer := asked.answer(without[asked.case])):
            print(f"{asked.case}: {asked.text!r} gave {answer.item or answer.outcome!r}, not {asked.item!r}")
    print_table(["matcher", "the gatekeeper's item", "by case", '"not yet" held back'], rows)


def print_written(split: str) -> None:
    verdicts: dict[str, list[bool]] = {"match an item": [], "match nothing": []}
    path = Path(__file__).with_name("requests") / f"{split}.json"
    for chart in json.loads(path.read_bytes())["charts"]:
        evidence = [{"modality": "presentation", "text": chart["opening"]}, *chart["evidence"]]
        source = Chart(Case(id=chart["id"], stages=[evidence]).stages)
        for asked in chart["requests"]:
            answer, wanted = source.answer(asked["request"], 1, ()), asked["releases"]
            text = answer.evidence.text if answer.evidence else ""
            is_right = wanted in text if wanted else not answer.evidence
            verdicts["match an item" if wanted else "match nothing"].append(is_right)
            if split == "dev" and not is_right:
                print(f"{chart['id']}: {asked['request']!r} gave {answer.item!r}, not {wanted!r}")
    for name, right in {**verdicts, "all": [right for kind in verdicts.values() for right in kind]}.items():
        print(f"{name}: {share(right)}")


def main() -> None:
    parser = fit_parser(__doc__)
    parser.add_argument("split", nargs="?", choices=["dev", "test"], default="test")
    options = parser.parse_args()
    path = Path(os.environ.get("EXPERT_ROUTER_DATA", ""), "labels", "oncorounds", "requests-dev.csv")
    if path.is_file():
        requests = list(real_requests(path))
        weights = fitted(requests)
        print_real(requests, weights, with_mistakes=options.split == "dev")
        write_fit(json.dumps(weights, indent=2), options.out)
    elif options.out:
        parser.error(f"the fit needs {path}")
    else:
        print(f"Real models' requests are left out: there is no {path}.")
    print_written(options.split)


if __name__ == "__main__":
    main()
