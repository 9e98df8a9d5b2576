"""Run folders that hold chosen risks, so that their figures can be checked without running a panel."""

import json

import numpy as np
from typer.testing import CliRunner

from expert_router import Outcome, Result, load_run
from expert_router.cli import app


def made_up(count, *noises, seed=0):
    """Outcomes, and for each noise the true risks blurred by it. They are rounded, so that many tie."""
    random = np.random.default_rng(seed)
    odds = random.normal(-1, 1.6, count)
    outcomes = (random.random(count) < 1 / (1 + np.exp(-odds))).tolist()
    blurred = (1 / (1 + np.exp(-odds - random.normal(0, noise, count))) for noise in noises)
    return outcomes, *(np.round(risks, 2).tolist() for risks in blurred)


def stored_run(path, outcomes, risks, *, baselines=None, stages=None, fields=lambda n: {}, **settings):
    """A risk of None is a failed case. `fields` gives further fields of the nth result."""
    results = [
        Result(
            **{
                "case_id": f"c{n:04}",
                "status": "failed: no reply" if risk is None else "ok",
                "risk": risk,
                "risk_source": None if risk is None else "stated",
                "outcome": Outcome(question="Will they return?", happened=happened),
                "baselines": {name: own[n] for name, own in (baselines or {}).items() if own[n] is not None},
                "stages": [
                    {"name": name, "evidence": [], "risk": own[n]}
                    for name, own in (stages or {"day 1": risks}).items()
                ],
            }
            | fields(n)
        )
        for n, (happened, risk) in enumerate(zip(outcomes, risks, strict=True))
    ]
    info = {
        "format_version": 7,
        "settings": {"task": "readmission", "model": "openai/scripted"} | settings,
        "versions": {},
        "case_count": len(results),
        "known_cases": {result.case_id: str(result.outcome) for result in results},
    }
    path.mkdir()
    (path / "run.json").write_text(json.dumps(info))
    (path / "results.jsonl").write_text("".join(result.model_dump_json() + "\n" for result in results))
    load_run(path).rescore()
    return load_run(path)


def printed(*arguments):
    """What a command prints in 80 columns."""
    done = CliRunner().invoke(app, [*map(str, arguments)], env={"COLUMNS": "80"}, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def words(text):
    return " ".join(text.split())
