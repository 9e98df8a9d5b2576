"""The tags in which models wrap their thinking."""

import re

_WORD = r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad|analysis|reflection)"
_OPENS = re.compile(
    rf"<{_WORD}>|\[THINK\]|◁think▷|<unused94>|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|?>(?:analysis|thought)",
    re.I,
)
_CLOSES = re.compile(
    rf"</{_WORD}>|\[/THINK\]|◁/think▷|<unused95>|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final(?:<\|message\|>)?|<channel\|>",
    re.I,
)


def after_thoughts(text: str) -> str | None:
    """What follows the last thought, or None if one has not ended. A chat template may have opened it."""
    ends = [closing.end() for closing in _CLOSES.finditer(text)]
    rest = text[ends[-1] :].lstrip() if ends else text
    # A tag inside an answer's own JSON is only quoted.
    return None if _OPENS.search(rest.partition("{")[0]) else rest
