"""The whole comparison of strategies, for knowledge experts or for whichever model is given.

python benchmarks/study.py --out runs/study [--cases mac medqa] [--model NAME --api-base URL] [--limit N]

Each arm is a run folder, so a study that is stopped goes on where it was.
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np

from expert_router import ExpertRouter, Run, compare, load_cases, plot_comparison
from expert_router.core.staging import as_one_stage
from expert_router.eval.statistics import wilson
from expert_router.experts.profile import load_profiles
from expert_router.experts.prompting import Prompter
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.runs.strategies import STRATEGIES

NEED_A_MODEL = tuple(name for name, strategy in STRATEGIES.items() if strategy.needs_model)

ARMS = {
    "sparse": {},
    **{
        name: {"strategy": name} for name in ("adaptive", "dense", "single", "random", "fixed", *NEED_A_MODEL)
    },
    "no-memory": {"memory": False},
    "one-stage": {"one_stage": True},
    "leads": {"leads": True},
    "single-leads": {"strategy": "single", "leads": True},
}


def share(hits: int, cases: int) -> str:
    estimate = wilson(hits, cases)
    return f"{100 * estimate.value:.1f} [{100 * estimate.ci[0]:.0f}, {100 * estimate.ci[1]:.0f}]"


def print_table(headings: list[str], rows: list[list[object]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print(f"| {' | '.join(map(str, row))} |")
    print()


def print_stages(run: Run) -> None:
    flags = sorted({flag for grade in run.grades for flag in grade.flags})
    groups = {"all": run.grades} | {
        f"without {f}": [g for g in run.grades if f not in g.flags] for f in flags
    }
    rows = []
    for name, grades in groups.items():
        for stage in range(max((len(grade.stages) for grade in grades), default=0)):
            reached = [grade.stages[stage] for grade in grades if stage < len(grade.stages)]
            correct, exact = (
                [sum(rank is not None and rank <= k for rank in ranks) for k in (1, 5, 10)]
                for ranks in ([s.correct_rank for s in reached], [s.rank for s in reached])
            )
            exactly = ", ".join(f"{100 * hits / len(grades):.1f}" for hits in exact)
            tops = (share(hits, len(grades)) for hits in correct)
            rows.append([f"{name} ({len(grades)})", stage + 1, *tops, exactly])
    print_table(["cases", "stage", "correct", "in the top 5", "in the top 10", "by exact concept"], rows)


def right_specialty(runs: list[Run], roster: Roster) -> str:
    """Whether an expert whose opinion counted at the last stage owns the reference, where Mondo has it."""
    hits = []
    for result in (result for run in runs for result in run.results):
        diseases = (
            roster.knowledge.ontology.link(result.reference) if isinstance(result.reference, str) else []
        )
        rounds = next((stage.routing for stage in reversed(result.stages) if stage.routing), ())
        heard = [roster.ids.index(e) for r in rounds for e in r.experts + r.standing if e in roster.ids]
        if diseases and (heard or not rounds):
            hits.append(bool(roster.owners[np.ix_(heard, diseases)].any()))
    return f"{np.mean(hits):.1%}" if hits else "-"


def print_arms(arms: dict[str, list[Run]], roster: Roster, plot: Path) -> None:
    runs = [run for repeats in arms.values() for run in repeats]
    comparison = compare(*runs)
    plot_comparison(comparison, plot)
    rows = []
    for (name, repeats), arm in zip(arms.items(), comparison.arms, strict=True):
        quality = [
            f"{figure:.3f}" if figure else "-" for figure in (arm.correct, arm.correct_top_5, arm.clinfescore)
        ]
        gap = arm.differences.get("correct_top_5")
        spent = [
            f"{x:.1f}" if x is not None else "-"
            for x in (arm.consultations, arm.calls, arm.tokens, arm.seconds)
        ]
        calibration = [f"{figure.value:.3f}" if figure else "-" for figure in (arm.ece, arm.brier)]
        rows.append(
            [
                name,
                *quality,
                f"{gap.p_value:.3f}" if gap else "",
                right_specialty(repeats, roster),
                *calibration,
                *spent,
                arm.failed,
            ]
        )
    headings = "arm,correct,in the top 5,ClinFEScore,p (top 5),right specialty,ECE,Brier,"
    headings += "consultations,calls,tokens,seconds,failed"
    print_table(headings.split(","), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cases", nargs="+", default=["mac"])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--confident", action="store_true", help="only cases for which leads would be shown")
    parser.add_argument("--model")
    parser.add_argument("--api-base")
    parser.add_argument("--concurrency", type=int, default=8)
    parser.add_argument("--stop-after", type=int)
    parser.add_argument(
        "--arms", nargs="+", choices=ARMS, help="all that the model, or the lack of one, allows"
    )
    parser.add_argument("--seeds", type=int, default=3, help="repeats of the arms that draw lots")
    options = parser.parse_args()
    needy = {*NEED_A_MODEL, "leads", "single-leads"}
    names = options.arms or [name for name in ARMS if options.model or name not in needy]
    shared = {key: getattr(options, key) for key in ("model", "api_base", "concurrency", "stop_after")}
    roster = Roster(load_profiles(), load_knowledge(Sources.packaged()))
    for source in options.cases:
        cases, folder = load_cases(source, split=options.split), options.out / Path(source).stem
        if options.confident:
            prompter = Prompter(leads_from=roster.knowledge)
            cases = (case for case in cases if prompter.leads(as_one_stage(case.stages).evidence))
        cases = list(islice(cases, options.limit))
        arms: dict[str, list[Run]] = {}
        for name in names:
            for seed in range(options.seeds if name in ("random", "self-consistency") else 1):
                out = folder / (f"{name}-{seed}" if seed else name)
                router = ExpertRouter(**shared, **ARMS[name], seed=seed)
                arms.setdefault(name, []).append(router.run(cases, out, progress=False))
        print(f"{source}, {len(cases)} cases, {options.model or 'knowledge experts'}; stages of {names[0]}\n")
        print_stages(arms[names[0]][0])
        # Leads may differ only between arms of one strategy.
        pairs = {"leads": ["sparse", "leads"], "single-leads": ["single", "single-leads"]}
        for title, group in {"strategies": [name for name in names if name not in pairs], **pairs}.items():
            if len(group) > 1 and arms.keys() >= set(group):
                print_arms({name: arms[name] for name in group}, roster, folder / f"{title}.png")


if __name__ == "__main__":
    main()
