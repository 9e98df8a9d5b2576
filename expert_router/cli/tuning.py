"""The commands that make files for steering a run: `prompts`, `fit` and `calibrate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say


def prompts(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the prompts go.")]) -> None:
    """Write out the shipped prompts, to be edited and given to `run --prompts`."""
    from expert_router.runs.own_prompts import write_prompts

    written = write_prompts(folder)
    say(f"Wrote {len(written)} prompts. Edit any, then run with --prompts {shlex.quote(str(folder))}")


def fit(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders with references.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The routing file to write.", show_default=False)],
    profiles: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of profiles, if the runs had one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Fit the router's weights and the threshold of `adaptive` to your graded runs, with no model call."""
    from rich.console import Console

    from expert_router.report.fit_table import fit_tables
    from expert_router.runs.fitting.fit import fit_routing

    found = fit_routing(*runs, out=out, profiles=profiles)
    if as_json:
        typer.echo(found.model_dump_json())
    else:
        Console().print(fit_tables(found))
    say(f"Wrote {out}. To use it on other cases, add --strategy adaptive --routing {shlex.quote(str(out))}")


def calibrate(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run of an outcome, on dev cases.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.", show_default=False)],
) -> None:
    """Fit a calibration to the risks of a run, with no model call."""
    from expert_router.runs import calibrating
    from expert_router.runs.calibration_file import read_calibration

    fitted = read_calibration(calibrating.calibrate(run, out))
    for strategy, curve in fitted.curves.items():
        changes = ", ".join(f"{risk:.0%} becomes {curve.at(risk):.1%}" for risk in (0.05, 0.5, 0.95))
        print(f"{strategy}, from {len(fitted.cases):,} cases: {changes}")
    for modality, auroc in fitted.weights.items():
        print(f"weight of {modality}: {auroc:.3f}")
    say(f"Wrote {out}. To use it on other cases, add --calibration {shlex.quote(str(out))}")
