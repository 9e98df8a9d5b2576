"""The words on either side of a name, which show whether it is the whole of what is named."""

import re
from collections.abc import Collection

from expert_router.text.words import key_set, word_key

_FUNCTION_WORDS = key_set(
    """
    a an the this that these those his her their its of in on at to for by
    from with without within into onto over
    under since after before during despite as than and or nor but which
    who when while because if no not any some
    is are was were be been has have had do does did can could may might
    will would should also both all there then
    now today again still only due per via near up upon along around between
    throughout across about until vs versus
    present absent seen found shown felt known negative positive consistent compatible suggestive secondary
    nil none neg yes denies reports shows reveals suggests began out x o w s
    """
)
_NEXT_WORD = re.compile(r"(?: {1,3}|[-‐](?=[^\W\d]))([^\W\d_]{1,40})")
_LAST_WORD = re.compile(r"(?<!\w)(\w{1,40}) {1,2}$")
_NEAR = 44


def is_function_word(word: str) -> bool:
    return word_key(word) in _FUNCTION_WORDS


def word_after(text: str, position: int) -> str:
    """In lower case. Empty if punctuation, a number or the line's end comes first."""
    match = _NEXT_WORD.match(text, position)
    return match[1].lower() if match else ""


def word_before(text: str, position: int) -> str:
    match = _LAST_WORD.search(text, max(0, position - _NEAR), position)
    return match[1].lower() if match else ""


def ends_a_phrase(text: str, position: int, also: Collection[str] = ()) -> bool:
    """False where a noun goes on, as after "abnormal liver" in "abnormal liver enzymes"."""
    word = word_after(text, position)
    if word and text[position] != " ":
        return word_key(word) in also
    return not word or is_function_word(word) or word.endswith(("ed", "ly", "ing")) or word_key(word) in also
