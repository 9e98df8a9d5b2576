"""Decision F1: diagnoses, procedures and changes of medication against those in the record.

Drugs are compared by their ingredients. A class, such as "a statin", earns nothing against one of its
members, and an unknown name matches only itself. The drug dictionary files some brands under just one of
their products, so that Maalox is read as loperamide.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from expert_router.core.case import Decision
from expert_router.knowledge.drugs import ingredients
from expert_router.text.words import name_key

SAME_SUBCATEGORY, SAME_CATEGORY, SAME_CHAPTER = 0.75, 0.5, 0.1

_CHAPTER_STARTS = {
    ("diagnosis", "9"): "001 140 240 280 290 320 390 460 520 580 630 680 710 740 760 780 800 E V",
    ("diagnosis", "10"): "A C D50 E F G H H60 I J K L M N O P Q R S U V Z",
    ("procedure", "9"): "00 01 06 08 17 18 21 30 35 40 42 55 60 65 72 76 85 87",
}


@lru_cache(200_000)
def _code_credit(kind: str, one: str, other: str) -> float:
    (version, one), (other_version, other) = one.partition(":")[::2], other.partition(":")[::2]
    if version != other_version:
        return 0.0
    if one == other:
        return 1.0
    category = 2 if (kind, version) == ("procedure", "9") else 3 + (version == "9" and one.startswith("E"))
    shared = sum(takewhile(bool, map(str.__eq__, one, other)))
    if shared >= category:
        return SAME_SUBCATEGORY if shared > category else SAME_CATEGORY
    if starts := _CHAPTER_STARTS.get((kind, version), "").split():
        return SAME_CHAPTER * (bisect_right(starts, one) == bisect_right(starts, other))
    # In ICD-10-PCS, the first two characters are the section and the body system.
    return SAME_CHAPTER * (shared >= 2)


_name_key = lru_cache(20_000)(name_key)


def credit(made: Decision, true: Decision) -> float:
    if made.kind != true.kind or made.action != true.action:
        return 0.0
    if _name_key(made.name) == _name_key(true.name):
        return 1.0
    if made.kind == "medication":
        ours, theirs = ingredients(made.name), ingredients(true.name)
        return len(ours & theirs) / max(len(ours | theirs), 1)
    return max(
        (_code_credit(made.kind, one, other) for one in made.codes for other in true.codes), default=0.0
    )


def decision_credits(made: Sequence[Decision], true: Sequence[Decision]) -> NDArray[np.float64]:
    """A row for each decision that was made, and a column for each true one."""
    return np.reshape([credit(one, other) for one in made for other in true], (len(made), len(true)))


def decision_f1(made: Sequence[Decision], true: Sequence[Decision]) -> float:
    """Each decision is paired with at most one of the other side, so that the credit is highest."""
    table = decision_credits(made, true)
    return float(2 * table[linear_sum_assignment(table, maximize=True)].sum() / max(len(made) + len(true), 1))
