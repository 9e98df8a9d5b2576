"""Systems' values on the same cases, tested against the first system's."""

from collections.abc import Mapping, Sequence

import numpy as np

from expert_router.eval.agreement.measuring import AgreementOptions
from expert_router.eval.agreement.systems import PairedTest
from expert_router.eval.statistics import Bootstrap, Estimate, Figure, holm

ByCase = Mapping[str, float]
"""A value from 0 to 1 for each case, where higher is better."""


def mean_of(values: ByCase, options: AgreementOptions) -> Estimate | None:
    cases = sorted(values)
    return _figure(values, cases).estimate(_bootstrap(cases, options)) if cases else None


def paired_tests(
    first: ByCase, others: Sequence[ByCase], options: AgreementOptions
) -> list[PairedTest | None]:
    """None for a system that shares no case with the first."""
    shared = {n: cases for n, other in enumerate(others) if (cases := sorted(first.keys() & other.keys()))}
    differences = {
        n: _figure(others[n], cases).less(_figure(first, cases), _bootstrap(cases, options))
        for n, cases in shared.items()
    }
    tests: list[PairedTest | None] = [None] * len(others)
    for n, corrected in zip(shared, holm([d.p_value for d in differences.values()]), strict=True):
        gaps = [round(others[n][case] - first[case], 12) for case in shared[n]]
        tests[n] = PairedTest(
            **dict(differences[n]),
            p_holm=corrected,
            cases=len(gaps),
            better=sum(gap > 0 for gap in gaps),
            worse=sum(gap < 0 for gap in gaps),
        )
    return tests


def _figure(values: ByCase, cases: Sequence[str]) -> Figure:
    return Figure(np.array([[values[case] for case in cases]]), is_share=True)


def _bootstrap(cases: Sequence[str], options: AgreementOptions) -> Bootstrap:
    return Bootstrap(cases, seed=options.seed, resamples=options.resamples)
