"""How well ClinFEScore and four simpler metrics agree with labels, and how fast they are.

python benchmarks/agreement.py [--split test] [--entailment NAME] [--no-bertscore] [--sets NAME...]

The others are token F1, ROUGE-L, the cosine by all-MiniLM-L6-v2 and BERTScore by roberta-base. Intervals and
paired tests resample cases. labelled_pairs.py describes the sets, and `--sets CRAFT-MD MTS-Dialog K-QA` needs
none that is not distributed.

No clinician graded the real models' answers. Only full marks count as right there, and the graders often
accept a parent disease, which the score calls partly right. CRAFT-MD's dermatologist calls a subtype wrong
and a parent right, which the score is not taught. K-QA is compared with recall, and the rest with F1.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from labelled_pairs import GRADED_BY_MODELS, SETS, Labelled, labelled_pairs

from expert_router import Agreement, Score, Scorer, correlate, text_baselines
from expert_router.eval.statistics import wilson

Value = TypeVar("Value")


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def token_recall(prediction: str, reference: str) -> float:
    stated, wanted = (Counter(re.findall(r"\w+", text.lower())) for text in (prediction, reference))
    return (stated & wanted).total() / wanted.total()


def print_table(title: str, agreement: Agreement) -> None:
    kinds = [kind for kind in ("auroc", "spearman", "pearson", "kendall") if getattr(agreement, kind)]
    print(f"\n{title}, {agreement.n} pairs\n\n| | {' | '.join(kinds)} | lead in {kinds[0]}, p |")
    print("|---" * (len(kinds) + 2) + "|")
    for name, figures in {"ClinFEScore": agreement, **agreement.baselines}.items():
        lead = None if figures is agreement else figures.lead[kinds[0]]
        cells = [f"{getattr(figures, kind):.3f}" for kind in kinds]
        print(
            f"| {name} | {' | '.join(cells)} | {f'{lead.value:+.3f}, {lead.p_value:.3f}' if lead else ''} |"
        )


def print_verdicts(pairs: Sequence[Labelled], scores: Sequence[Score]) -> None:
    called = [bool(p.label) for p, score in zip(pairs, scores, strict=True) if score.verdict == "correct"]
    found, right = sum(called), sum(bool(pair.label) for pair in pairs)
    print(f"\nRight answers called correct: {found} of {right}, {wilson(found, right)}")
    print(f"Correct verdicts that are right: {found} of {len(called)}, {wilson(found, len(called))}")


def report(name: str, pairs: Sequence[Labelled], columns: dict[str, Sequence[float]]) -> None:
    subsets = {name: range(len(pairs))}
    if name == "CRAFT-MD":
        subsets[f"{name}, not identical"] = [n for n, pair in enumerate(pairs) if not pair.is_identical]
    for title, rows in subsets.items():
        kept = {metric: [values[row] for row in rows] for metric, values in columns.items()}
        labels, cases = [float(pairs[row].label) for row in rows], [pairs[row].case for row in rows]
        print_table(title, correlate(kept.pop("ClinFEScore"), labels, cases=cases, baselines=kept))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--entailment", help="score with this entailment model as well")
    parser.add_argument("--no-bertscore", action="store_true")
    parser.add_argument("--sets", nargs="+", default=[*GRADED_BY_MODELS, *SETS])
    options = parser.parse_args()
    scorer = Scorer(entailment=options.entailment)
    scorer.score("The knee is swollen.", "There is a swelling of the leg.")
    if not options.no_bertscore:
        from bert_score import BERTScorer

        bert = BERTScorer(model_type="roberta-base", device="cpu", batch_size=16)
    seconds = {"ClinFEScore": 0.0, "BERTScore": 0.0}
    for name in options.sets:
        pairs = labelled_pairs(name, options.split)
        predictions, references = [p.prediction for p in pairs], [p.reference for p in pairs]
        # K-QA asks whether the answer holds one fact, which is recall. Baselines get theirs too.
        by_recall = name == "K-QA"
        scores, spent = timed(partial(scorer.score_all, zip(predictions, references, strict=True)))
        seconds["ClinFEScore"] += spent
        columns = {"ClinFEScore": [(score.recall if by_recall else score.f1) or 0.0 for score in scores]}
        columns |= text_baselines(predictions, references)
        if by_recall:
            columns["token recall"] = list(map(token_recall, predictions, references))
        if not options.no_bertscore:
            (_, recall, f1), spent = timed(partial(bert.score, predictions, references))
            seconds["BERTScore"] += spent
            columns |= {"BERTScore": f1.tolist()} | (
                {"BERTScore recall": recall.tolist()} if by_recall else {}
            )
        report(name, pairs, columns)
        if name in GRADED_BY_MODELS:
            print_verdicts(pairs, scores)
    if not options.no_bertscore:
        ratio = seconds["BERTScore"] / seconds["ClinFEScore"]
        print(f"\nClinFEScore is {ratio:.1f} times as fast as BERTScore.")


if __name__ == "__main__":
    main()
