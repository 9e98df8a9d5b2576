"""Agreement between scores and labels that are already in memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from expert_router.core.errors import InputError
from expert_router.eval.agreement.columns import as_text, by_id, is_row
from expert_router.eval.agreement.labels import AGREED, read_labels
from expert_router.eval.agreement.measuring import (
    AgreementOptions,
    Measure,
    ScoredItem,
    join,
    measure_agreement,
)
from expert_router.eval.agreement.results import Agreement
from expert_router.eval.statistics import RESAMPLES
from expert_router.files.tables import heading_key, listed
from expert_router.files.tables.numbers import read_numbers


def correlate(
    scores: Iterable[Any],
    labels: Iterable[Any],
    *,
    cases: Iterable[Any] | None = None,
    baselines: Mapping[str, Iterable[Any]] | None = None,
    order: Sequence[str] | None = None,
    measure: Measure = "f1",
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Agreement:
    """Measure how well scores agree with people's labels.

    Lists and arrays pair up by position; mappings and pandas Series join by key or index. A Series beside a
    list goes by position. Whatever cannot take part is named in a warning and in `left_out`.

    Higher labels are better. Words are known on the scales no to yes, wrong to correct, very poor to
    excellent, very low to very high, and strongly disagree to strongly agree. A word counts as its place on
    its scale, so Pearson takes the steps as equal. "4 - good" is 4, and "cannot judge" is a blank. An item's
    label is the mean of its raters', unless a column `label` stands beside theirs.

    Args:
        scores: Numbers, or results of `clinfescore`. None or NaN is "not scored".
        labels: Numbers, booleans or words. For several raters, a DataFrame or a row for each item.
        cases: The case of each item, where cases repeat. Intervals then resample whole cases.
        baselines: Other scores of the same items by name, each tested against `scores`.
        order: Word labels from lowest to highest, if they are not on a well-known scale.
        measure: Which figure of `clinfescore` results to use.
        seed: The seed of the bootstrap.
        resamples: How many resamples it draws.

    Raises:
        InputError: The columns do not line up, a value cannot be read, or a side is constant.
    """
    settings = AgreementOptions(measure, seed, resamples)
    others = {} if baselines is None else {str(name): values for name, values in baselines.items()}
    columns = by_id(
        {"scores": scores, "labels": labels}
        | ({} if cases is None else {"cases": cases})
        | {f"{name} values": values for name, values in others.items()}
    )
    signature = _signature(columns["scores"].values())
    if signature is None and measure != "f1":
        raise InputError(
            f"measure={measure!r} needs results of clinfescore, but the scores are plain numbers."
        )
    own = _numbers("scores", columns["scores"], measure)
    theirs = {name: _numbers(name, columns[f"{name} values"], measure) for name in others}
    numbers = read_labels({key: _written(key, value) for key, value in columns["labels"].items()}, order)
    labelled, left_out = join(own, numbers)
    items = [
        ScoredItem(
            id=key,
            score=own[key],
            case=as_text(columns.get("cases", {}).get(key)) or None,
            baselines={name: values.get(key) for name, values in theirs.items()},
        )
        for key in labelled
    ]
    if cases is not None and items and not any(item.case for item in items):
        raise InputError("The cases are all blank, or share no id with the scores.")
    return measure_agreement(items, numbers, left_out, settings, signature)


def _signature(scores: Iterable[object]) -> str | None:
    signatures = sorted({str(score.signature) for score in scores if hasattr(score, "signature")})
    if len(signatures) > 1:
        raise InputError(
            f"The scores were made with different settings and do not compare: {listed(signatures)}."
        )
    return signatures[0] if signatures else None


def _numbers(name: str, column: Mapping[str, object], measure: Measure) -> dict[str, float | None]:
    cells = []
    for key, value in column.items():
        text = as_text(getattr(value, measure, value))
        cells.append((f"{name}, item {key}", {"true": "1", "false": "0"}.get(text, text)))
    return dict(zip(column, read_numbers(cells), strict=True))


def _written(key: str, value: Any) -> dict[str, tuple[str, str]]:
    if is_row(value):
        value = {f"rater_{number}": label for number, label in enumerate(value, 1)}
    if not isinstance(value, Mapping):
        return {AGREED: (f"labels, item {key}", as_text(value))}
    if not_raters := [str(rater) for rater in value if heading_key(str(rater)) in ("id", "caseid")]:
        raise InputError(
            f"The labels have a column {listed(not_raters)}, which is not a rater. Make it the index, "
            "or drop it."
        )
    return {
        AGREED if heading_key(str(rater)) == "label" else str(rater): (
            f"labels, item {key}, {rater}",
            as_text(label),
        )
        for rater, label in value.items()
    }
