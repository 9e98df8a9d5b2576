"""From the script written for a patient actor to a history told about the patient."""

import re
from collections.abc import Callable

from expert_router.cases.datasets.rewriting import capitalised, rewrite

# " - " starts a new line of the history.
_DIRECTIONS = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^for (?:the patient actor portraying|your role as) ((?:an?|the) \d[^,:]*)[,:]", r"you are \1. - "),
        (r"^for the patient actor portraying ([^,:]*):", r"you are \1. - "),
        (r"^(?:for your role as|as|for) (?:a|the) patient(?: actor)?[,:]", ""),
        (r"^as (an? \d+-\w+-old \w+),", r"you are \1. - "),
        (r"\b(?:here's|you should be aware of|you need to convey the following)[^:.]{0,200}:", ""),
        (r"\byou (?:are playing the role of|need to portray)", "you are"),
        (r"(?<=[\w)]) (?=(?-i:You) (?:are|have) not\b)", " - "),
        (r" to (?:portray|present|report|exhibit)(?=\**:)", ""),
        (r" \((?>[^()]*?(?:not aware|n't (?:\w+ )?know|the scenario))[^()]*\)", ""),
    )
)

_PROMPT = re.compile(
    r"\bremember, |\byou should act as though |\b(?:you might )?(?:mention|make sure to note|clarify) that "
    r"|^mention ",
    re.IGNORECASE,
)
_ABOUT_THE_ROLE = re.compile(r"^your (?:portrayal|knowledge|character)\b|\bnot to mention:", re.IGNORECASE)
_CONTRAST = re.compile(r",? but (?:again, )?")
# What the actor is said not to know is dropped: it names later findings, and reads as their denial.
_IGNORANCE = re.compile(
    r"\b(?:not aware|unaware|not sure|not of the)\b|(?:not|n't) (?:fully )?(?:know|understand)\b"
    r"|(?:not|n't) (?:been (?:told|informed|keeping track)|seen (?:any specific|the [\w-]+ results))"
    r"(?! \w+ any abnormal)"
)
_AWARENESS = re.compile(r"^(?:you(?: are|'re)? |are )?(?:just |do )?(?:aware|know) (?:that |(?=you\b))", re.I)
_BARE_AWARENESS = re.compile(
    r"^(?:you(?: are|'re) |are )aware of (?:your|these) symptoms(?: and \w+ \w+)?\.?$", re.IGNORECASE
)

# "They" takes the same verb forms as "you", so no verb has to change.
_THIRD_PERSON = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\byou are the (mother|father|parent) of", r"the history is given by the \1 of"),
        (r"\byou are (?=an? |the |\d)", "the patient is "),
        (r"\b(to|for|with|as(?= you,)) you\b(?!')", r"\1 them"),
        (r"\b((?:mak|caus|bother|prompt|concern|help)(?:e|es|s|ed|ing)?) you\b(?!')", r"\1 them"),
        (r"\byourself\b", "themselves"),
        (r"\byour\b", "their"),
        (r"\byou\b", "they"),
    )
)


def plain_history(script: str) -> str:
    """The facts of the script, without stage directions or remarks on what the actor does not know."""
    for pattern, replacement in _DIRECTIONS:
        script = pattern.sub(replacement, script)
    return rewrite(script, _plain_sentence)


def _plain_sentence(sentence: str) -> str:
    sentence = _PROMPT.sub("", sentence)
    if _ABOUT_THE_ROLE.search(sentence):
        return ""
    if _IGNORANCE.search(sentence):
        sentence = _known_part(sentence)
    for pattern, replacement in _THIRD_PERSON:
        sentence = pattern.sub(_in_same_case(replacement), sentence)
    return capitalised(sentence)


def _known_part(sentence: str) -> str:
    clauses = [
        _AWARENESS.sub("", clause)
        for clause in _CONTRAST.split(sentence)
        if not _IGNORANCE.search(clause) and not _BARE_AWARENESS.match(clause)
    ]
    known = ", but ".join(clauses).rstrip(".")
    return re.sub(r"^are\b", "you are", known) + "." if known else ""


def _in_same_case(replacement: str) -> Callable[[re.Match[str]], str]:
    def replace(match: re.Match[str]) -> str:
        text = match.expand(replacement)
        return text[0].upper() + text[1:] if match[0][0].isupper() else text

    return replace
