"""A study of two small sets of cases, and a scripted server's answers to it."""

import csv
import json
import re

from model_server import conclusion, opinion

GRID = """
[grid]
model = ["openai/large", "openai/small"]
strategy = ["single", "sparse", "adaptive"]
top_k = [1, 3]

[arms.no-memory]
memory = false
"""
PRICES = 'prices = { "openai/large" = [2, 8], "openai/small" = [0.1, 0.4] }'
HOSTILE = [
    "=1+1",
    r"\input{missing} 100% & $x_1^2$ #~",
    "<img src=x onerror=alert(1)> | *a* [b](c) `d`",
    '[3pt]--"Müller" β 病 ą🥶',
]


def write_cases(folder, name="north", count=4, **references):
    with (folder / f"{name}.csv").open("w", newline="") as file:
        rows = [
            (
                f"{name}{n}",
                f"Numb toes in {name}, bed {n}.",
                "Blisters.",
                references.get(f"{name}{n}", "Frostbite"),
            )
            for n in range(count)
        ]
        csv.writer(file).writerows([("id", "history", "tests", "diagnosis"), *rows])


def write_study(folder, server, rest=GRID, top='cases = ["north.csv", "south.csv"]', limits=PRICES):
    for name in ("north", "south"):
        if not (folder / f"{name}.csv").exists():
            write_cases(folder, name)
    file = folder / "study.toml"
    file.write_text(f'{top}\n[settings]\napi_base = "{server.url}"\nlimits = {{ {limits} }}\n{rest}', "utf-8")
    return file


def named_arms(names):
    return "".join(
        f'[arms.{json.dumps(name, ensure_ascii=False)}]\nmodel = "openai/large"\ntop_k = {k}\n'
        for k, name in enumerate(names, 1)
    )


def respond(request):
    """The large model is right on three beds and the small on one. A chair gets one more."""
    is_chair = request.role == "chair"
    right = {"large": 3, "small": 1}[request.body["model"]] + is_chair
    name = "Frostbite" if int(re.search(r"bed (\d)", request.prompt)[1]) < right else "Gout"
    return conclusion(name) if is_chair else opinion(name)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
