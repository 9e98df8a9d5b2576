"""A score's agreement with labels, on a terminal."""

from rich.console import Console
from rich.table import Table

from expert_router.cases.readers.alternatives import written_reference
from expert_router.eval.agreement.results import COEFFICIENTS, Agreement
from expert_router.report.grading_table import p_text, text_table
from expert_router.report.text import plain

_EXCERPT = 120


def print_agreement(console: Console, agreement: Agreement) -> None:
    console.print(f"ClinFEScore {agreement.measure} against {agreement.n:,} labels", style="bold")
    console.print(
        f"95% intervals from resampling {agreement.cases:,} cases; {len(agreement.left_out):,} items left "
        "out."
    )
    if agreement.scale:
        console.print(plain(f"Scale, from 0: {' < '.join(agreement.scale)}"))
    console.print("", _figures(agreement))
    if raters := agreement.raters:
        console.print(
            f"\nCeiling: {len(raters.names)} raters on {raters.n:,} items, each against the rest",
            style="bold",
        )
        console.print(f"Spearman {raters.spearman:.2f}, Pearson {raters.pearson:.2f}")
        console.print(f"Krippendorff's alpha {raters.alpha:.2f}")
        if raters.score_spearman:
            console.print(f"ClinFEScore in a rater's place: Spearman {raters.score_spearman:.2f}")
    if agreement.worst:
        console.print("\nWorst disagreements", style="bold")
        console.print(_worst(agreement))
    console.print(plain(f"\nSignature: {agreement.signature}"), soft_wrap=True)


def _figures(agreement: Agreement) -> Table:
    table = text_table("", "score", "value [95% interval]", "ClinFEScore's lead", "p")
    for key, title in COEFFICIENTS.items():
        if own := getattr(agreement, key):
            table.add_row(title, "ClinFEScore", f"{own:.2f}", style="bold")
            for name, baseline in agreement.baselines.items():
                lead = baseline.lead[key]
                p_value = p_text(lead.p_value)
                table.add_row("", plain(name), f"{getattr(baseline, key):.2f}", f"{lead:+.2f}", p_value)
    return table


def _worst(agreement: Agreement) -> Table:
    table = text_table("id", "score", "label", "prediction", "reference")
    for point in agreement.worst:
        label = (
            agreement.scale[int(point.label)]
            if agreement.scale and point.label.is_integer()
            else f"{point.label:.3g}"
        )
        reference = written_reference(point.reference)
        texts = (point.id, f"{point.score:.2f}", label, _excerpt(point.prediction), _excerpt(reference))
        table.add_row(*map(plain, texts))
    return table


def _excerpt(text: str | None) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= _EXCERPT else f"{line[: _EXCERPT - 1]}…"
