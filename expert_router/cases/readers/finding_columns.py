"""The columns of a table whose row is one finding: its name, its value, and what judges the value."""

import re
from collections.abc import Sequence

from expert_router.cases.readers.cells import filled_cells
from expert_router.cases.readers.headings import first_of
from expert_router.files.tables import Table

NAMES = (
    "test|testname|labtest|analyte|parameter|measurement|finding|observation|symptom|sign|feature"
    "|item|variable|component|componentname|labname|lab|exam|text|evidence"
)
VALUES = "value|result|resultvalue|testresult|present|presence|observed|status"
UNITS = "unit|units|uom|valueuom"
BESIDE_A_VALUE = {
    "flag": "flag|abnormalflag|resultflag",
    "range": "referencerange|refrange|normalrange|referenceinterval|range",
    "lower limit": "refrangelower|referencelow|reflow|lowerlimit",
    "upper limit": "refrangeupper|referencehigh|refhigh|upperlimit",
}
_RANGE = re.compile(r"[<>≤≥]=? ?\d|\d[\d.,]{0,12} ?(?:[-–]|to) ?\d")


def in_laboratory_terms(table: Table, free: Sequence[str]) -> dict[str, str]:
    """Beside values, a 'reference' may be the normal range and a 'label' the test's name."""
    found = {}
    if not first_of(VALUES, free):
        return {}
    if reference := first_of("reference|ref", free):
        cells = filled_cells(table.rows, reference)
        if 2 * sum(bool(_RANGE.match(cell)) for cell in cells) > len(cells):
            found["range"] = reference
    if (label := first_of("label", free)) and first_of(UNITS, free) and not first_of(NAMES, free):
        found["text"] = label
    return found
