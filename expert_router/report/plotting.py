"""What the plots share: their look, and saving them."""

from pathlib import Path
from typing import TYPE_CHECKING

from expert_router.core.errors import InputError, on_os_error
from expert_router.files.storage import atomic_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")


def check_plot(path: str | Path | None) -> None:
    """Refuse a plot that cannot be drawn, for callers with costly work to do before it."""
    if path is not None and Path(path).suffix.lower().lstrip(".") not in _FORMATS:
        raise InputError(f"{path}: the name of a plot must end in .png, .svg or .pdf.")
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError:
        raise InputError('Plots need matplotlib. Install it with: pip install ".[plot]"') from None


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def style_axes(axes: "Axes") -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e8e8e8")
    axes.set_axisbelow(True)


def save_plot(figure: "Figure", path: str | Path) -> None:
    file = Path(path).expanduser()
    with on_os_error(InputError, f"{file} cannot be written"), atomic_file(file) as output:
        figure.savefig(output, format=file.suffix.lower().lstrip("."))
