"""From a model's reply to "extract the test results" to the results alone."""

import re

from expert_router.cases.datasets.rewriting import capitalised, rewrite

_PREAMBLE = re.compile(
    r"^(?:the (?:test information|information|instrument readings)|based on the|certainly,)"
    r"(?>[^:.]*?\b(?:case report|instrument reader)\b)[^:.]*:",
    re.IGNORECASE,
)
_MISSING_DETAIL = re.compile(r" \((?>[^()]*?\bnot provided)[^()]*\)")
_ABOUT_THE_TASK = re.compile(
    r"\binstrument read|\bI cannot\b|\bplease provide\b|\bwould be needed\b|^the information given\b"
    r"|\bnot (?:provided|mentioned|detailed|specified)\b|^no\b.*\bare (?:provided|mentioned)\b",
    re.IGNORECASE,
)

# A remark that there are no results often goes on to say what the report does hold.
_DESCRIPTION = re.compile(
    r"(?:^it (?:only )?(?:describes|mentions)(?: that)?|\bonly a description of|\bmentioned is"
    r"|^the case report provides information on) (?:the use of )?(.*)",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(r",? (?:but (?:does not|no)|without (?:mentioning|detailing))\b.*")
_EMPTY_WORDS = re.compile(
    r"\b(?:an?|and|the|of|from|during|patient(?:'s)?|case|condition|scenario|clinical|medical|physical|eye"
    r"|exam(?:ination)?|findings|observ\w+|symptoms|history|presentation)\b"
)
_HEADING = re.compile(r"^here are the (?:relevant )?(.*?)(?: from the case)?:$", re.IGNORECASE)


def plain_results(reply: str) -> str:
    """The findings in the reply, or "" if it only says that there are none."""
    return rewrite(_MISSING_DETAIL.sub("", _PREAMBLE.sub("", reply)), _plain_sentence)


def _plain_sentence(sentence: str) -> str:
    if description := _DESCRIPTION.search(sentence):
        described = _DISCLAIMER.sub("", description[1]).rstrip(".")
        says_something = re.search(r"\w", _EMPTY_WORDS.sub("", described))
        return f"{capitalised(described)}." if says_something else ""
    if _ABOUT_THE_TASK.search(sentence):
        return ""
    return capitalised(_HEADING.sub(r"\1:", sentence))
