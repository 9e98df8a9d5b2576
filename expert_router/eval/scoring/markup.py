"""Blanking out what is not prose, so that every span still points into the original text."""

import re

_NOT_PROSE = re.compile(
    r"""\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z|</?[a-z]+\s?/?>|^```\w*|\x1b\[[\d;]*m
    |\(\s*(?:(?:probability|confidence|p)\W*)?(?:~?\d+(?:\.\d+)?\s?%|0\.\d+)(?:\s(?:probability|confidence))?\)
    |\\(?:text\w*|mathrm)|\((?:disease|disorder)\)
    |(?-i:(?:^|(?<=is\ )|(?<=:\ )|(?<=\*\*))(?:\(?[A-E]\)|[A-E]\.(?=\ +[A-Z])))
    |(?<=\|)[\ ]*(?:\d+(?:\.\d+)?\ ?%?|:?-+:?)[\ ]*(?=\|)|(?<=[-–:]\ )\d+\ ?%(?=\W*$)
    |\]\(https?://\S+\)|[*`\#\[\]{}"“”]|(?<![^\W_])_+|_+(?![^\W_])""",
    re.DOTALL | re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_LIST_MARK = re.compile(
    r"^[ \t>]*(?:[-*+•–]|\|(?: *\d+ *(?=\|))?|\(?\d{1,2}[.)])(?=[\s|])|(?<=[.:]\s)\s*\d{1,2}[.)](?=\s+\w)",
    re.MULTILINE,
)
_CHATTER = re.compile(
    r"""(?:^|(?<=[.!?]\s))[^.!?\n]{0,200}?
    (?:\bas\ an\ AI\b|language\ model|not\ a\ (?:doctor|physician|substitute)|hope\ (?:this|that)\ helps
    |let\ me\ know|happy\ to\ help|(?:great|interesting)\ (?:question|case))
    [^.!?,:\n]*
    |^\s*(?:sure|certainly|of\ course|okay|ok|absolutely|well)\b[,.!]""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_SHORTHAND = [
    (re.compile(r"\\boxed\{"), "answer:"),
    (re.compile(r"\bA[/&]P(?=:)"), " dx"),
    (re.compile(r"\?(?= No\b[.,!])"), ":"),
]
_NO_ANSWER = re.compile(
    r"""\W*(?:(?:the|final)\ )*(?:diagnosis|answer)?\W*(?:is|remains)?\W*
    (?:unknown|unclear|uncertain|undetermined|unsure|not\ (?:sure|known)|n/?a|null
    |no\ (?:diagnosis|answer|idea)|i\ (?:do\ not|don['’]t)\ know|insufficient\ (?:information|evidence|data)
    |(?:i\ )?(?:cannot|can['’]t|(?:am\ )?unable\ to)\ (?:be\ )?(?:determin|diagnos|say|tell)\w*)
    (?:\W*$|:\ the\ evidence)|\W*$""",
    re.VERBOSE | re.IGNORECASE,
)

BULLET = "•"
"""Stands where an item of a list begins."""


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def prose(text: str) -> str:
    """`text` at the same length, without Markdown, a model's thinking or its pleasantries."""
    for pattern, plainly in _SHORTHAND:
        text = pattern.sub(plainly, text)
    listed = _LIST_MARK.sub(lambda mark: BULLET.rjust(len(mark[0])), text)
    return _CHATTER.sub(_blank, _NOT_PROSE.sub(_blank, listed)).replace("_", " ")


def declines_to_answer(text: str) -> bool:
    """Whether a text is empty, or says only that the answer is not known."""
    return _NO_ANSWER.match(" ".join(prose(text).split())) is not None
