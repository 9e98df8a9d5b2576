"""Fits how often each question of the knowledge experts is answered, and what its answer brings.

python benchmarks/fit_questions.py --out expert_router/seeking/yields.json

It comes after fit_ranker.py and matcher.py, since it uses both. It needs only the dev splits of MAC, MedQA
and OncoRounds, which are downloaded.
"""

import json
from collections import defaultdict

import numpy as np
from weights_output import fit_parser, write_fit

from expert_router import load_cases
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.seeking import asking
from expert_router.seeking.items import handed_over
from expert_router.seeking.source import Chart

PRIOR_CASES = 8
"""Rare questions are drawn towards the average as if by this many cases."""
LEAST_BITS = 0.1


def shrunk(values: list[float], towards: float) -> float:
    return round((sum(values) + PRIOR_CASES * towards) / (len(values) + PRIOR_CASES), 3)


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    knowledge = load_knowledge(Sources.packaged())
    asker = asking.load_asker(knowledge)
    answered, bits = defaultdict(list), defaultdict(list)
    for case in (case for name in ("mac", "medqa", "oncorounds") for case in load_cases(name, split="dev")):
        chart, opening = Chart(case.stages), [item for given in handed_over(case.stages) for item in given]
        diseases = knowledge.ontology.link(case.reference)
        held: list[str] = []
        for text, is_cued in zip(asking.questions(), asker.is_cued(opening), strict=True):
            answer = chart.answer(text, len(case.stages), held)
            found = answer.evidence
            held += [answer.item] if answer.item else []
            answered[text, bool(is_cued)].append(found is not None)
            if found and diseases:
                before, after = (
                    knowledge.assess(e).probabilities[diseases].sum() for e in (opening, [*opening, found])
                )
                bits[text].append(float(np.clip(np.log2((after + 1e-3) / (before + 1e-3)), -4, 6)))
    usual = float(np.mean(np.concatenate(list(bits.values()))))
    yields = {
        "answered": {
            text: [
                shrunk(answered[text, cued], shrunk(answered[text, False] + answered[text, True], 0.1))
                for cued in (False, True)
            ]
            for text in asking.questions()
        },
        "bits": {text: max(shrunk(bits[text], usual), LEAST_BITS) for text in asking.questions()},
    }
    lines = (
        ",\n".join(f"    {json.dumps(k)}: {json.dumps(v)}" for k, v in part.items())
        for part in yields.values()
    )
    write_fit('{{\n  "answered": {{\n{}\n  }},\n  "bits": {{\n{}\n  }}\n}}'.format(*lines), out)


if __name__ == "__main__":
    main()
