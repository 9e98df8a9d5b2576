"""The systems that clinicians graded together, on a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Column, Table

from expert_router.eval.agreement.systems import GradedQuestion, GradedSystem, PairedTest, Rating
from expert_router.report.text import plain


def text_table(*headings: str) -> Table:
    return Table(*(Column(plain(heading), overflow="fold") for heading in headings), box=None, pad_edge=False)


def p_text(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value >= 0.001 else "<0.001"


def print_accuracies(console: Console, systems: Sequence[GradedSystem]) -> None:
    table = text_table("system", "accuracy [95% interval]", "correct", "failed", "ungraded")
    for system in systems:
        figures = (
            (f"{system.accuracy:.1%}", f"{system.correct} of {system.counted}") if system.accuracy else "--"
        )
        table.add_row(plain(system.name), *figures, str(len(system.failed)), str(len(system.ungraded)))
    console.print("Clinician-verified accuracy", style="bold")
    console.print(table)
    _print_tests(console, systems, "+.1%")


def print_question(console: Console, name: str, question: GradedQuestion) -> None:
    if not any(system.graded for system in question.systems):
        return
    worst, best = question.scale[0], question.scale[-1]
    table = text_table("system", "answers", "mean [95% interval]", *question.scale)
    for system in question.systems:
        mean = f"{system.mean:.2f}" if system.mean else "-"
        table.add_row(plain(system.name), str(system.graded), mean, *map(str, system.counts.values()))
    console.print(plain(f"\nQuestion {name}: from 0 ({worst}) to 1 ({best}), so higher is better", "bold"))
    console.print(table)
    if any(sum(system.counts.values()) > system.graded for system in question.systems):
        console.print("Under each step, every grader's grade is counted.")
    _print_tests(console, question.systems, "+.2f")
    if agreement := question.agreement:
        leads = (f"{baseline} {other.spearman.value:.2f}" for baseline, other in agreement.baselines.items())
        figures = [f"Spearman {agreement.spearman:.2f}", *leads]
        if agreement.raters:
            figures.append(f"the graders among themselves {agreement.raters.spearman.value:.2f}")
        console.print(
            plain(
                f"ClinFEScore against {agreement.n:,} answers to {agreement.cases:,} cases: "
                f"{'; '.join(figures)}. Above 0, higher scores go with {best!r}."
            )
        )


def _print_tests(console: Console, systems: Sequence[GradedSystem] | Sequence[Rating], spec: str) -> None:
    tests: dict[str, PairedTest] = {system.name: system.paired for system in systems if system.paired}
    if not tests:
        return
    p_heading = "p (Holm)" if len(tests) > 1 else "p"
    table = text_table("system", "difference [95% interval]", "cases", "better", "worse", p_heading)
    for name, test in tests.items():
        counts = map(str, (test.cases, test.better, test.worse))
        table.add_row(
            plain(name),
            format(test if test.ci[0] < test.ci[1] else test.value, spec),
            *counts,
            p_text(test.p_holm),
        )
    console.print(plain(f"Against {systems[0].name}, on the cases that count in both:"))
    console.print(table)
