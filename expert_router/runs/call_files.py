"""Opening a run's ledger and reply cache, or new ones in place of any that are damaged."""

import warnings
from pathlib import Path

from expert_router.llm.cache import ReplyCache
from expert_router.llm.ledger import Ledger
from expert_router.llm.sqlite_table import set_aside_if_damaged
from expert_router.runs.folder import RunFolder


def open_ledger(folder: RunFolder) -> Ledger:
    aside = set_aside_if_damaged(folder.calls_file)
    ledger = Ledger(folder.calls_file)
    recorded = [result.usage for result in folder.results()] if ledger.is_empty() else []
    if aside or any(usage.calls for usage in recorded):
        spent = sum(usage.cost or 0.0 for usage in recorded)
        ledger.note_loss(spent)
        loss = f"was damaged, and is set aside as {aside.name}" if aside else "was missing or empty"
        warnings.warn(
            f"{folder.calls_file} {loss}. Finished cases are kept, and the others are asked afresh. Of the "
            f"earlier tries, only the ${spent:.4f} that the recorded cases cost now counts "
            "against a cap.",
            stacklevel=4,
        )
    return ledger


def open_cache(file: Path) -> ReplyCache:
    if aside := set_aside_if_damaged(file):
        warnings.warn(
            f"The reply cache {file} was damaged, and is set aside as {aside.name}. A new one is begun.",
            stacklevel=4,
        )
    return ReplyCache(file)
