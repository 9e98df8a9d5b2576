"""How often a request releases the right item, or rightly nothing.

The charts and requests are model-written. Only the mistakes on dev are ever shown.
"""

import argparse
import json
from pathlib import Path

from expert_router import Case
from expert_router.eval.statistics import wilson
from expert_router.seeking.source import Chart

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("split", nargs="?", choices=["dev", "test"], default="test")
split = parser.parse_args().split
verdicts: dict[str, list[bool]] = {"match an item": [], "match nothing": []}
for chart in json.loads(Path(__file__).with_name("requests").joinpath(f"{split}.json").read_bytes())[
    "charts"
]:
    evidence = [{"modality": "presentation", "text": chart["opening"]}, *chart["evidence"]]
    source = Chart(Case(id=chart["id"], stages=[evidence]).stages)
    for asked in chart["requests"]:
        answer, wanted = source.answer(asked["request"], 1, ()), asked["releases"]
        is_right = (
            wanted in (answer.evidence.text if answer.evidence else "") if wanted else not answer.evidence
        )
        verdicts["match an item" if wanted else "match nothing"].append(is_right)
        if split == "dev" and not is_right:
            print(f"{chart['id']}: {asked['request']!r} gave {answer.item!r}, not {wanted!r}")
for name, right in {**verdicts, "all": [right for kind in verdicts.values() for right in kind]}.items():
    print(f"{name}: {sum(right)} of {len(right)}, {wilson(sum(right), len(right)):.3f}")
