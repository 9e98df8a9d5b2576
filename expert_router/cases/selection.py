"""Which of a source's cases are wanted. A large source asks this first, and builds only those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from numbers import Integral
from typing import Self, get_args

from expert_router.core.case import Split
from expert_router.core.errors import InputError
from expert_router.files.tables import listed


@dataclass(frozen=True)
class Selection:
    source: str
    """Its name in messages."""
    split: Split | None = None
    limit: int | None = None
    ids: tuple[str, ...] | None = None

    @classmethod
    def checked(
        cls, source: str, split: Split | None, limit: int | None, ids: Iterable[str | int] | None
    ) -> Self:
        if split is not None and split not in get_args(Split):
            raise InputError(f"split should be 'dev' or 'test', not {split!r}.")
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"limit should be a whole number of at least 1, not {limit!r}.")
        if ids is None:
            return cls(source, split, limit)
        wanted = dict.fromkeys(str(one).strip() for one in ([ids] if isinstance(ids, str | int) else ids))
        if not wanted:
            raise InputError("ids is empty, so no case is chosen.")
        return cls(source, split, limit, tuple(wanted))

    def chosen(self, splits: Mapping[str, Split | None]) -> list[str]:
        """Of the ids that are given with their splits, those wanted, in the same order."""
        if not splits:
            raise InputError(f"{self.source} holds no cases.")
        known = dict.fromkeys(case_id for case_id, split in splits.items() if self.split in (None, split))
        if missing := [case_id for case_id in self.ids or () if case_id not in known]:
            near = get_close_matches(missing[0][:200], islice(known, 5000)) or list(known)[:3]
            where = f" in the {self.split!r} split" if self.split else ""
            raise InputError(
                f"{self.source} has no case {listed(missing)}{where}. Its ids are such as {listed(near)}."
            )
        if not known:
            other = next(iter(splits.values()))
            raise InputError(f"{self.source} has no cases in the {self.split!r} split: all are in {other!r}.")
        wanted = set(self.ids or known)
        return [case_id for case_id in known if case_id in wanted][: self.limit]
