"""Blanking out what is not prose, so that every span still points into the original text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from expert_router.text.negation import Span, blank

_TAGS = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis|seed:think"
_THOUGHT_BEGINS = re.compile(
    rf"""<(?:{_TAGS})>|\[THINK\]|◁think▷|<unused94>|<\|channel\|?>(?:thought|analysis)
    |<\|(?:begin_of_thought|START_THINKING)\|>""",
    re.VERBOSE | re.IGNORECASE,
)
_THOUGHT_ENDS = re.compile(
    rf"""</(?:{_TAGS})>|\[/THINK\]|◁/think▷|<unused95>|<channel\|>|<\|channel\|>final
    |<\|(?:end_of_thought|END_THINKING)\|>""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_PROSE = re.compile(
    r"""<\|\w{1,30}\|>|</?[a-z_]{1,30}\s?/?>|^```\w*|\x1b\[[\d;]*m
    |\(\s*(?:(?:probability|confidence|p)\W*)?(?:~?\d+(?:\.\d+)?\s?%|0\.\d+)(?:\s(?:probability|confidence))?\)
    |&(?:nbsp|amp|quot);|(?-i:\b[A-TV-Z]\d\d\.\d{1,4}[A-Z]?\b)|\([\u3040-\u9fff\uac00-\ud7af]{1,30}\)
    |\\(?:text\w*|mathrm)|\((?:disease|disorder)\)
    |(?-i:(?:^|(?<=is\ )|(?<=:\ )|(?<=\*\*))(?:\(?[A-E]\)|[A-E]\.(?=\ +[A-Z])))
    |(?<=\|)[\ ]*(?:\d+(?:\.\d+)?\ ?%?|:?-+:?)[\ ]*(?=\|)|(?<=[-–:]\ )\d+\ ?%(?=\W*$)
    |\]\(https?://(?:(?!\]\()\S)+\)|[*`\#\[\]{}"“”]|(?<![^\W_])_+|_+(?![^\W_])""",
    re.DOTALL | re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^[ \t>]{0,12}(?:[-*+•–]|\|)(?=[\s|])", re.MULTILINE)
_NUMBER_MARK = re.compile(
    r"(?<![^\s|])[-+#*(]{0,3}(\d{1,2})(?:[.):]{1,2}\**(?!\d)(?=\s*\S)| ?(?=\|)| [-–](?= ))"
)
_JSON_KEY = re.compile(r'"(name|diagnosis|disease|condition)" ?:(?= ?")')
_OPENS_A_LIST = re.compile(r"(?:^|[\n:.])[\s|*#>]{0,12}$")
_NUMBERED_THING = re.compile(r"\b(?:type|stage|grade|class|day|case|figure|of) $", re.IGNORECASE)
_CHATTER = re.compile(
    r"""(?:^|(?<=[.!?]\s))[^.!?\n]{0,200}?
    (?:\bas\ an\ AI\b|language\ model|not\ a\ (?:doctor|physician|substitute)|hope\ (?:this|that)\ helps
    |let\ me\ know|happy\ to\ help|(?:great|interesting)\ (?:question|case))
    [^.!?,:\n]*
    |^[\ \t]{0,8}(?:sure|certainly|of\ course|okay|ok|absolutely|well)\b[,.!]""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_SHORTHAND = [
    (re.compile(r"\\boxed\{"), "answer:"),
    (re.compile(r"\bA[/&]P(?=:)"), " dx"),
    (re.compile(r"\\n(?![a-z])"), " \n"),
    (re.compile(r"<answer>", re.IGNORECASE), "answer: "),
    (re.compile(r"(?<=[a-z]{3}) \([-−–]\)"), ": no"),
    (re.compile(r"\?(?= No\b[.,!])"), ":"),
]
_NO_ANSWER = re.compile(
    r"""\W*+(?:(?:the|final)\ )*(?:diagnosis|answer)?\W*+(?:is|remains)?\W*+
    (?:unknown|unclear|uncertain|undetermined|unsure|not\ (?:sure|known)|n/?a|null
    |no\ (?:diagnosis|answer|idea)|i\ (?:do\ not|don['’]t)\ know|insufficient\ (?:information|evidence|data)
    |(?:i\ )?(?:cannot|can['’]t|(?:am\ )?unable\ to)\ (?:be\ )?(?:determin|diagnos|say|tell)\w*)
    (?:\W*$|:\ the\ evidence)|\W*$""",
    re.VERBOSE | re.IGNORECASE,
)

_REFUSAL = re.compile(
    r"\b(?:cannot|can['’]t|unable to|not able to) "
    r"(?:(?:provide|give|make|offer) (?:\w+ ){0,3}diagnosis|diagnose)",
    re.IGNORECASE,
)

BULLET = "•"
"""Stands where an item of a list begins."""


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _thoughts(text: str) -> Iterator[Span]:
    """A thought with no beginning began with the text, and one with no end was cut off."""
    begins, ends = _THOUGHT_BEGINS.search(text), _THOUGHT_ENDS.search(text)
    if ends and not (begins and begins.start() < ends.start()):
        yield 0, ends.end()
    while begins:
        ends = _THOUGHT_ENDS.search(text, begins.end())
        yield begins.start(), ends.end() if ends else len(text)
        begins = ends and _THOUGHT_BEGINS.search(text, ends.end())


def spoken(text: str) -> str:
    """`text` at the same length, without a model's thinking."""
    for pattern, plainly in _SHORTHAND:
        text = pattern.sub(plainly, text)
    return blank(text, _thoughts(text))


def without_thinking(text: str) -> str:
    return blank(text, _thoughts(text)).strip()


def numbered_lists(text: str) -> list[list[Span]]:
    """The marks of each list that counts up from 1, or of a list of JSON objects."""
    lists: list[list[Span]] = []
    is_all_ones = False
    for mark in _NUMBER_MARK.finditer(text):
        before = text[max(0, mark.start() - 12) : mark.start()]
        if mark[1] == "1" and _OPENS_A_LIST.search(before):
            # Markdown lets every entry be numbered 1.
            if not (lists and is_all_ones):
                lists.append([])
            lists[-1].append(mark.span())
            is_all_ones = True
        elif lists and int(mark[1]) == len(lists[-1]) + 1 and not _NUMBERED_THING.search(before):
            lists[-1].append(mark.span())
            is_all_ones = False
    keys = list(_JSON_KEY.finditer(text))
    repeated = ([key.span() for key in keys if key[1] == name] for name in dict.fromkeys(k[1] for k in keys))
    return lists or [marks for marks in repeated if marks[1:]]


@lru_cache(1_000)
def prose(text: str) -> str:
    """`text` at the same length, without Markdown, a model's thinking or its pleasantries."""
    characters = list(text := spoken(text))
    for marks in numbered_lists(text):
        for start, end in marks:
            characters[start:end] = BULLET.rjust(end - start)
            if start and marks[1:]:
                characters[start - 1] = "\n"
    listed = _LIST_MARK.sub(lambda mark: BULLET.rjust(len(mark[0])), "".join(characters))
    return _CHATTER.sub(_blank, _NOT_PROSE.sub(_blank, listed)).replace("_", " ")


def refuses(text: str) -> bool:
    """Whether a text says that it will give no diagnosis. It may give one all the same."""
    return _REFUSAL.search(text) is not None


def declines_to_answer(text: str) -> bool:
    """Whether a text is empty, or says only that the answer is not known."""
    return _NO_ANSWER.match(" ".join(prose(text).split())) is not None
