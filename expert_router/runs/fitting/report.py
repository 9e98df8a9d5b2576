"""What a fit found."""

from expert_router.core.records import Record, with_fields_in_help
from expert_router.eval.statistics import Estimate


@with_fields_in_help
class Tradeoff(Record):
    """What `adaptive` would have got right and spent, on cases that were held out of the fit."""

    threshold: float
    """The confidence that a model must reach, or the probability that wakes one more knowledge expert."""
    accuracy: Estimate
    """The share of cases with a correct diagnosis."""
    calls: float
    """Calls a case. With knowledge experts, consultations."""
    estimated: float
    """The share of cases that needed an opinion or a chair which the runs do not hold."""


@with_fields_in_help
class RoutingFit(Record):
    """The router's weights and threshold, as fitted to some runs."""

    cases: int
    """How many graded results it was fitted on."""
    for_models: bool
    """The runs' experts were models, and not knowledge experts."""
    weights: dict[str, float]
    """The weight of each signal."""
    shipped_picks: float | None
    """The share of the picks that the weights decide which went to a right expert, with the shipped ones."""
    fitted_picks: float | None
    """The same with fitted weights, cross-validated. The shipped ones are kept unless this is higher."""
    tradeoffs: tuple[Tradeoff, ...]
    """One for each threshold that was tried."""
    chosen: Tradeoff
    """The threshold in the file. Its figures are those of choosing one afresh without each held-out part."""
    run_accuracy: Estimate
    """That of the runs themselves."""
    run_calls: float
    """Their own calls a case."""
    confidence_auroc: Estimate | None
    """How well the first expert's confidence tells its right answers from its wrong ones. 0.5 is chance."""
    warnings: tuple[str, ...]
    """What limits the trust to be put in it."""
