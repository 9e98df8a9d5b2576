"""The `expert-router` command. Each command imports what it needs when it runs, so `--help` is quick."""

import gc
import sys

import typer

from expert_router.cli.accuracy import accuracy
from expert_router.cli.cases import cases
from expert_router.cli.compare import compare
from expert_router.cli.correlate import correlate
from expert_router.cli.fit_outcomes import fit_outcomes
from expert_router.cli.learn import learn
from expert_router.cli.rescore import rescore
from expert_router.cli.run import run
from expert_router.cli.run_folder import export, report, show
from expert_router.cli.score import score
from expert_router.cli.sheet import sheet
from expert_router.cli.study import study
from expert_router.cli.terminal import prepare_streams, say
from expert_router.cli.tuning import calibrate, fit, prompts
from expert_router.core.errors import ExpertRouterError, InputError

_OBJECTS_BETWEEN_COLLECTIONS = 500_000

app = typer.Typer(
    help="Sparse expert routing and fact-based scoring for research on diagnosis. Not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's own tracebacks can show local variables, which hold case text and keys.
    pretty_exceptions_enable=False,
)
_OF_RUNS = (run, study, report, show, compare, accuracy, rescore, sheet, export)
for command in (*_OF_RUNS, score, correlate, cases, prompts, fit, learn, calibrate, fit_outcomes):
    app.command()(command)


def main() -> None:
    prepare_streams()
    # Starting makes millions of objects that last, and the collector would walk them again and again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app()
    except ExpertRouterError as error:
        say(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # And once more, on the way out.
