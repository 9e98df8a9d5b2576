"""What is ticked on a form."""

import re
from collections.abc import Sequence

from expert_router.cases.readers.headings import words_of

_BOX = re.compile(r"(\[[ xX✓✔]?\]|[☐□☒☑■])")
_EMPTY = ("[]", "[ ]", "☐", "□")
_TICK = re.compile(r"\[?[xX×✓✔✗✘√☒☑■•●*]\]?")
_ANSWERS = {"yes": "yes", "y": "yes", "present": "yes", "no": "no", "n": "no", "absent": "no"}


def without_unticked(passage: str) -> str:
    """A line for each choice that is ticked. A box may stand before its words or after them."""
    kept = []
    for line in passage.split("\n"):
        pieces = _BOX.split(line)
        if len(pieces) == 1:
            kept.append(line)
            continue
        boxes_lead, lead_in = bool(pieces[-1].strip()), pieces[0].strip(" \t-*•")
        if boxes_lead and lead_in and not lead_in.endswith(":"):
            kept.append(lead_in)
        choices = pieces[2::2] if boxes_lead else pieces[:-1:2]
        pairs = zip(pieces[1::2], choices, strict=True)
        kept += [choice.strip(" \t,;") for box, choice in pairs if box not in _EMPTY]
    return "\n".join(kept).strip()


def heads_ticks(header: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the columns are answers such as Yes and No, under which the rows are ticked."""
    return {"yes", "no"} <= {_ANSWERS.get(words_of(name)) for name in header[1:]} and is_ticked(header, below)


def is_ticked(header: Sequence[str], row: Sequence[str]) -> bool:
    marks = (text for name, text in zip(header, row, strict=False) if words_of(name) in _ANSWERS)
    return len(row) == len(header) and all(not m or m in _EMPTY or _TICK.fullmatch(m) for m in marks)


def ticked_answer(header: Sequence[str], row: Sequence[str]) -> str:
    """`Cough: no`, with any remark beside it. A row that is left blank says nothing."""
    cells = [
        (name, text) for name, text in zip(header[1:], row[1:], strict=True) if text not in ("", *_EMPTY)
    ]
    said = [_ANSWERS.get(words_of(name), name) if _TICK.fullmatch(text) else text for name, text in cells]
    return f"{row[0].rstrip(': ')}: {', '.join(said)}" if said else ""
