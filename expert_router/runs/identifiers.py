"""A warning before identifiers go to a model on another machine."""

import warnings
from collections.abc import Iterable, Mapping

from expert_router.cases.identifiers import identifiers_in, in_words
from expert_router.core.case import Evidence
from expert_router.files.tables import listed
from expert_router.llm.addresses import is_on_this_machine
from expert_router.llm.transport import Transport


def warn_of_identifiers(cases: Mapping[str, Iterable[Evidence]], transports: Mapping[str, Transport]) -> None:
    hosted = sorted({t.name for t in transports.values() if not is_on_this_machine(t.name, t.address)})
    if not hosted:
        return
    found = {name: kinds for name, evidence in cases.items() if (kinds := identifiers_in(evidence))}
    if found:
        kinds = list(dict.fromkeys(kind for of_case in found.values() for kind in of_case))
        warnings.warn(
            f"The evidence of {listed(found, 5)} seems to hold {in_words(kinds)}, which would go to "
            f"{', '.join(hosted)}. Only a few patterns are looked for, and names are not: this is not "
            "de-identification.",
            stacklevel=5,
        )
