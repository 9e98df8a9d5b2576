"""What a study holds."""

from pathlib import Path
from typing import TYPE_CHECKING

from expert_router.core.records import Record, with_fields_in_help
from expert_router.core.usage import Usage
from expert_router.files.rows import frame_of
from expert_router.runs.comparison.exports import tables_html
from expert_router.runs.comparison.model import Comparison
from expert_router.runs.comparison.rows import table_rows

if TYPE_CHECKING:
    from pandas import DataFrame


@with_fields_in_help
class Study(Record):
    """Every arm of a study on every set of cases."""

    path: Path
    """Its folder."""
    sets: dict[str, Comparison]
    """The arms side by side, by the name of the set of cases. An arm's `runs` are its run folders."""
    paid: Usage
    """The requests really sent, over all arms and all tries."""

    def to_frame(self) -> "DataFrame":
        """The rows of table.csv: one for each set and arm."""
        return frame_of(table_rows(self.sets))

    def _repr_html_(self) -> str:
        return tables_html(f"Study {self.path}", self.sets)
