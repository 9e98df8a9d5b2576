"""Where the fitting scripts put what they fitted. What they say about the fit goes to stderr.

Each fit's own docstring has its command and its data. A later fit may read what an earlier one wrote, so
their order is: fit_ranker, fit_router, fit_first_pick, fit_conclusions, fit_sameness, fit_verdicts, matcher,
fit_questions, fit_library and fit_precedents.
"""

import argparse
from pathlib import Path


def _new_file(name: str) -> Path:
    """Checked before the fit, which takes minutes."""
    path = Path(name)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{name} is not a file in a folder that exists")
    return path


def fit_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=_new_file, metavar="FILE", help="write the result here, not to stdout")
    return parser


def write_fit(text: str, out: Path | None) -> None:
    if out:
        out.write_text(text + "\n", encoding="utf-8")
    else:
        print(text)
