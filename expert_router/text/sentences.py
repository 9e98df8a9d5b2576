"""Where the sentences of a text start and end."""

import re

_SENTENCE_END = re.compile(
    r"(?=[.!?])(?<![.!?])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bSt)"
    r"(?!(?<=\b[A-Z])\.\s++[a-z])[.!?]++[\"')*]*+(?=\s|$)|(?<=[a-z]{3})\.(?=[A-Z][a-z])|[\n\r]+"
)


def sentences(text: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        if re.search(r"\w", text[start:end]):
            spans.append((start, end))
        start = end
    return spans
