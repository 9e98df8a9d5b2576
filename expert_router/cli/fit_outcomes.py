"""The command that fits the outcome models."""

from typing import Annotated

import typer

from expert_router.cli.terminal import say
from expert_router.core.case import USUAL_QUESTIONS
from expert_router.core.errors import InputError


def fit_outcomes(
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="mortality or long-stay. Without it, both are fitted.")
    ] = None,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODALITY",
            help="Fit without admission, vitals, respiratory or laboratory. Repeat for several.",
        ),
    ] = None,
) -> None:
    """Fit the models that predict outcomes with no key on PhysioNet 2012, set A, even if they are cached."""
    from rich.console import Console
    from rich.table import Table

    from expert_router.ehr.icu.measurements import MODALITIES
    from expert_router.ehr.icu.risk_models import risk_models

    modalities = tuple(name.lower() for name in leave_out or ())
    for name in modalities:
        if name not in MODALITIES:
            raise InputError(f"A stay has no modality {name!r}. It has {', '.join(MODALITIES)}.")
    tasks = tuple(USUAL_QUESTIONS) if task is None else (task,)
    fitted = {name: risk_models(name, modalities, refit=True) for name in tasks}
    table = Table("AUROC on set A, cross-validated", *fitted, box=None, pad_edge=False)
    for row in fitted[tasks[0]].cross_validated:
        table.add_row(row, *(f"{models.cross_validated[row]:.3f}" for models in fitted.values()))
    Console().print(table)
    for name, models in fitted.items():
        say(f"The {name} models are in {models.path}")
