"""Fit a classifier of projection (AP or PA) on half of Hannover's patients, and use it as a tool on the rest.

It is a logistic regression on a frozen DINOv2, saved as a transformers folder. The held-out films go through
ExpertRouter(tools=["images.classify=FOLDER"]), and the answer is read from the evidence that the tool adds.

python benchmarks/image_classifier.py --data covid-19-image-repository [--out models/projection]

The films and labels are Hannover Medical School's (ml-workgroup/covid-19-image-repository). The penalty is
chosen by cross-validation among the fitting patients. The baseline is the majority class, and intervals
resample patients. Projection is no diagnosis: this shows only that a model keeps its skill as a tool.
"""

import argparse
import csv
import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from markdown_table import print_table

from expert_router import Case, ExpertRouter
from expert_router.eval.statistics import Bootstrap, mean

BACKBONE = "facebook/dinov2-small"
LABELS = {"ap": "anteroposterior projection", "pa": "posteroanterior projection"}
PENALTIES = [0.0001, 0.001, 0.01, 0.1, 1]
BEST_LABEL = re.compile(r"^(?:Likely|Uncertain): ([a-z ]+) \(", re.MULTILINE)


class Film(NamedTuple):
    patient: str
    path: Path
    label: str


def split(folder: Path, seed: int) -> tuple[list[Film], list[Film]]:
    with (folder / "data.csv").open(encoding="utf-8", newline="") as file:
        films = [
            Film(row["patient_id"], folder / "png" / f"{row['image_id']}.png", LABELS[row["projection"]])
            for row in csv.DictReader(file)
        ]
    patients = sorted({film.patient for film in films})
    fitting = set(random.Random(seed).sample(patients, len(patients) // 2))
    return [f for f in films if f.patient in fitting], [f for f in films if f.patient not in fitting]


def fit(films: list[Film], out: Path) -> None:
    import torch
    from PIL import Image
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from transformers import AutoImageProcessor, AutoModelForImageClassification

    names = list(LABELS.values())
    processor = AutoImageProcessor.from_pretrained(BACKBONE)
    model = AutoModelForImageClassification.from_pretrained(BACKBONE, id2label=dict(enumerate(names)))
    head, model.classifier = model.classifier, torch.nn.Identity()
    with torch.no_grad():
        pictures = (Image.open(film.path).convert("RGB") for film in films)
        features = np.array([model(**processor(p, return_tensors="pt")).logits[0].numpy() for p in pictures])

    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)),
        {"logisticregression__C": PENALTIES},
        scoring="balanced_accuracy",
        cv=StratifiedGroupKFold(5),
    ).fit(features, [names.index(film.label) for film in films], groups=[film.patient for film in films])
    scaler, regression = search.best_estimator_
    print(
        f"C = {regression.C}: balanced accuracy {search.best_score_:.1%} across folds of the fitting patients"
    )

    # The scaling goes into the head, whose first logit stays 0.
    weights = regression.coef_[0] / scaler.scale_
    head.weight.data = torch.tensor(np.stack([0 * weights, weights]), dtype=torch.float32)
    head.bias.data = torch.tensor([0, regression.intercept_[0] - weights @ scaler.mean_], dtype=torch.float32)
    model.classifier = head
    model.save_pretrained(out)
    processor.save_pretrained(out)


def through_the_tool(films: list[Film], model: Path) -> list[str | None]:
    """None where the tool gave no answer, which counts as wrong."""
    router = ExpertRouter(tools=[f"images.classify={model}"])
    answers = []
    for number, film in enumerate(films):
        case = Case(id=str(number), stages=[[{"text": "A chest film.", "image": str(film.path)}]])
        [stage] = router.diagnose(case).stages
        found = BEST_LABEL.search("\n".join(item.text for item in stage.evidence))
        answers.append(found[1] if found else None)
    return answers


def report(films: list[Film], answers: list[str | None], majority: str) -> None:
    truth = np.array([film.label for film in films])

    def measures(given: list[str | None]) -> list:
        right = np.array(given) == truth
        kinds = [truth == label for label in LABELS.values()]
        return [mean(right), lambda w: np.mean([w @ (right & kind) / (w @ kind) for kind in kinds], axis=0)]

    bootstrap = Bootstrap(film.patient for film in films)
    ours, baseline = measures(answers), measures([majority] * len(films))
    gains = [bootstrap.difference(*pair) for pair in zip(ours, baseline, strict=True)]
    print_table(
        ["", "accuracy", "balanced accuracy"],
        [
            ["the classifier, through the tool", *(f"{bootstrap.estimate(one):.1%}" for one in ours)],
            ["the majority class", *(f"{bootstrap.estimate(one):.1%}" for one in baseline)],
            ["difference", *(f"{gain:+.1%}, p = {gain.p_value:.2g}" for gain in gains)],
        ],
    )
    print(f"Films without an answer: {answers.count(None)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data = Path(os.environ.get("EXPERT_ROUTER_DATA", "."), "hannover-cxr")
    parser.add_argument("--data", type=Path, default=data, help="a folder with data.csv and png/")
    parser.add_argument("--out", type=Path, help="keep the classifier in this folder")
    parser.add_argument("--seed", type=int, default=0, help="of the split by patient")
    options = parser.parse_args()
    if not (options.data / "data.csv").is_file():
        parser.error(
            f"{options.data} has no data.csv. Clone ml-workgroup/covid-19-image-repository for --data."
        )
    fitting, held_out = split(options.data, options.seed)
    for name, films in (("Fitting", fitting), ("Held out", held_out)):
        counts = dict(Counter(film.label for film in films))
        print(f"{name}: {len(films)} films of {len({film.patient for film in films})} patients, {counts}")
    with tempfile.TemporaryDirectory() as scratch:
        model = options.out or Path(scratch, "projection")
        fit(fitting, model)
        answers = through_the_tool(held_out, model)
    report(held_out, answers, Counter(film.label for film in fitting).most_common(1)[0][0])


if __name__ == "__main__":
    main()
