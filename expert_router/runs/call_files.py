"""Opening a run's ledger and reply cache, or new ones in place of any that are damaged."""

import warnings
from pathlib import Path

from expert_router.llm.cache import ReplyCache
from expert_router.llm.ledger import Ledger
from expert_router.llm.sqlite_table import set_aside_if_damaged
from expert_router.runs.folder import RunFolder


def sound_ledger(folder: RunFolder) -> Ledger:
    aside = set_aside_if_damaged(folder.calls_file)
    ledger = Ledger(folder.calls_file)
    if aside:
        spent = sum(result.usage.cost or 0.0 for result in folder.results())
        ledger.note_loss(spent)
        warnings.warn(
            f"{folder.calls_file} was damaged, and is set aside as {aside.name}. Finished cases are kept, "
            f"and the others are asked afresh. Of the earlier tries, only the ${spent:.4f} that the recorded "
            "cases cost now counts against a cap.",
            stacklevel=4,
        )
    return ledger


def sound_cache(file: Path) -> ReplyCache:
    if aside := set_aside_if_damaged(file):
        warnings.warn(
            f"The reply cache {file} was damaged, and is set aside as {aside.name}. A new one is begun.",
            stacklevel=4,
        )
    return ReplyCache(file)
