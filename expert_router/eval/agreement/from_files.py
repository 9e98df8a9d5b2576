"""Agreement from texts: score each pair, then set the scores against the labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.eval.agreement import label_files, measuring
from expert_router.eval.agreement.baselines import NAMES, text_baselines
from expert_router.eval.agreement.labels import read_labels
from expert_router.eval.agreement.results import Agreement
from expert_router.eval.pairs import PAIR_COLUMNS, Pair, id_column, in_split, pairs_of
from expert_router.eval.scoring import Scorer
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.eval.statistics import RESAMPLES
from expert_router.files.tables import Column, Table, listed, read_table, renamed
from expert_router.files.tables.numbers import read_numbers


def correlate_pairs(
    pairs: str | Path,
    labels: label_files.LabelFiles | None = None,
    *,
    scorer: Scorer | None = None,
    measure: measuring.Measure = "f1",
    split: str | None = None,
    order: Sequence[str] | None = None,
    compare: Sequence[str] = (),
    baselines: bool = True,
    columns: Mapping[str, str] | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Agreement:
    """Score the pairs of a file with ClinFEScore, and measure its agreement with their labels.

    The columns are `prediction`, `reference` and `label`, and optionally `id`, `case_id` and `split`. With
    `case_id`, whole cases are resampled, since answers to one case are not independent. Several raters can
    have the columns `rater_1`, `rater_2` and so on, a file each, or a row for each `id` and `rater`.
    `correlate` describes the labels.

    Args:
        pairs: A table of predictions and references, and of labels unless `labels` is given.
        labels: One or more tables of ids and labels. Each of several counts as a rater.
        scorer: ClinFEScore with other settings than the default.
        measure: Which of its figures to correlate.
        split: Keep only the rows with this value in the `split` column.
        order: Word labels from lowest to highest, if they are not on a well-known scale.
        compare: Columns of `pairs` that hold other scores to test ClinFEScore against.
        baselines: Whether to test it against token F1, ROUGE-L and cosine. The cosine is always by the
            default encoder.
        columns: Headings that are not the usual ones, as in `{"label": "Dr Okafor"}`.
        worksheet: Which sheet of `pairs`, where several have the columns.
        encoding: That of a text file which is not Unicode or Windows-1252, such as "gbk".
        seed: The seed of the bootstrap.
        resamples: How many resamples it draws.

    Raises:
        InputError: A file cannot be read, no id is shared, or the labels or scores are constant.
    """
    settings = measuring.AgreementOptions(measure, seed, resamples)
    headings = columns or {}
    compare = [compare] if isinstance(compare, str) else list(dict.fromkeys(compare))
    if baselines and (taken := [name for name in compare if name in NAMES]):
        raise InputError(
            f"{listed(taken)} is also a built-in baseline. Rename the column, or turn those off."
        )
    of_pairs = {key: name for key, name in headings.items() if not label_files.is_label_key(key)}
    wanted = [
        *renamed(PAIR_COLUMNS, of_pairs),
        *(Column(f"compared score {name}", (name,), required=True) for name in compare),
        *(label_files.label_columns(headings) if labels is None else ()),
    ]
    table = read_table(pairs, wanted, worksheet=worksheet, encoding=encoding)
    every = pairs_of(table)
    chosen = in_split(every, split, table.source)
    ids = [pair.id for pair in every]

    if labels is None:
        written = label_files.labels_beside(table, ids)
    elif id_column(table) is None:
        raise InputError(
            f"{table.source} has no id column to join the labels by. Add one, "
            'or name it with --column "id=HEADING".'
        )
    else:
        written = label_files.labels_in(label_files.read_label_tables(labels, headings, encoding=encoding))
    elsewhere = set(ids) - {pair.id for pair in chosen}
    numbers = read_labels({name: cells for name, cells in written.items() if name not in elsewhere}, order)
    compared = {
        name: dict(zip(ids, _scores_in(table, f"compared score {name}"), strict=True)) for name in compare
    }

    labelled, left_out = measuring.join([pair.id for pair in chosen], numbers)
    measuring.require_variation("labels", [numbers.value(name) for name in labelled], left_out, numbers.scale)
    scorer = scorer or shared_scorer()
    # Scoring the pairs without a label would cost time or money for nothing.
    due = [pair for pair in chosen if numbers.votes(pair.id)]
    items = scored_items(due, scorer, measure, baselines=baselines, compared=compared)
    return measuring.measure_agreement(items, numbers, left_out, settings, scorer.signature)


def scored_items(
    pairs: Sequence[Pair],
    scorer: Scorer,
    measure: measuring.Measure,
    *,
    baselines: bool,
    compared: Mapping[str, Mapping[str, float | None]],
) -> list[measuring.ScoredItem]:
    scores = scorer.score_all([(pair.prediction, pair.reference) for pair in pairs])
    simple = (
        text_baselines([pair.prediction for pair in pairs], [pair.reference for pair in pairs])
        if baselines
        else {}
    )
    return [
        measuring.ScoredItem(
            id=pair.id,
            score=getattr(score, measure),
            case=pair.case_id,
            baselines={
                **{name: values[position] for name, values in simple.items()},
                **{name: values[pair.id] for name, values in compared.items()},
            },
            prediction=pair.prediction,
            reference=pair.reference,
        )
        for position, (pair, score) in enumerate(zip(pairs, scores, strict=True))
    ]


def _scores_in(table: Table, key: str) -> list[float | None]:
    return read_numbers(
        [(f"{row.where}, column {table.found[key]!r}", table.text(row, key)) for row in table.rows]
    )
