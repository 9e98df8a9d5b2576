"""Which heading holds an outcome's answer or its question, and what an answer means."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from expert_router.cases.readers.headings import refuse_several, words_of
from expert_router.cases.readers.outcome_headings import stems
from expert_router.core.case import USUAL_QUESTIONS, yes_or_no
from expert_router.core.errors import InputError
from expert_router.files.tables import heading_key

MORTALITY = "mortality"
QUESTION_HEADINGS = ("outcomequestion", "question")
_DEAD = "died|dead|death|deceased|expired|exitus|nonsurvivor"
_ALIVE = "alive|survived|survivor|living|lived|dischargedalive"
_DEATH_IN_WORDS = dict.fromkeys(_DEAD.split("|"), True) | dict.fromkeys(_ALIVE.split("|"), False)
_DEATH_IN_HOSPITAL = re.compile(
    rf"(?:in)?(?:hospital|hosp|patient)?(?:{_DEAD}|expire|mortality)"
    r"(?:(?:in|during)(?:the)?(?:hospital|hosp|admission|stay)|beforedischarge)?"
)
_OF_SURVIVAL = re.compile(r"\b(?:surviv\w*|alive|living|lived)\b")
_AGAINST_SURVIVAL = re.compile(r"\b(?:not|non)\b")
# Only a legend by which yes is 1 or is left unsaid. '(0 = yes)' and '(30 days)' change the meaning.
_LEGEND = re.compile(r" (?:y ?n|yes no|no yes|true false|0 1|1 0|1 yes(?: 0 no)?|0 no(?: 1 yes)?|flag)$")
_NOT = re.compile(r"not\s+", re.IGNORECASE)


@dataclass(frozen=True)
class AnswerColumn:
    outcome: str
    heading: str
    is_opposite: bool = False
    """Whether a yes in it says that the outcome did not happen."""

    def happened(self, cell: object, where: str) -> bool | None:
        if (died := death_in_words(cell, self.outcome)) is not None:
            return died
        where = f"{where}, column {self.heading!r}"
        try:
            answer = yes_or_no(cell)
        except ValueError as error:
            raise InputError(
                f"{where}: the outcome {error}. "
                'If another column holds it, name that with --column "outcome=HEADING".'
            ) from None
        if answer is None:
            return None
        if self.outcome == MORTALITY and says_survival(self.heading) and not self.is_opposite:
            raise InputError(
                f"{where}: the heading speaks of survival, so a yes would count a survivor as a death. "
                f'Write --column "outcome=not {self.heading}", or rename the column if a yes is a death.'
            )
        return answer != self.is_opposite


def death_in_words(cell: object, outcome: str | None) -> bool | None:
    """'Died' and 'alive' mean the same under any heading."""
    return _DEATH_IN_WORDS.get(heading_key(cell)) if outcome == MORTALITY and isinstance(cell, str) else None


def says_survival(heading: str) -> bool:
    words = words_of(heading)
    return bool(_OF_SURVIVAL.search(words)) and not _AGAINST_SURVIVAL.search(words)


def without_not(name: str) -> str:
    return name[found.end() :] if (found := _NOT.match(name)) else name


def named_answer(outcome: str, name: str, headings: Iterable[str]) -> AnswerColumn:
    """'not Survived' is the opposite of 'Survived', unless a column is headed just so."""
    spellings = {heading_key(heading): heading for heading in headings}
    meant = name if heading_key(name) in spellings else without_not(name)
    return AnswerColumn(outcome, spellings.get(heading_key(meant), meant), is_opposite=meant != name)


def usual_answers(outcome: str, headings: Collection[str], where: str) -> list[AnswerColumn]:
    """Those that may hold it, from the surest."""
    ranks = {heading: rank for heading in headings if (rank := _rank(heading, outcome)) is not None}
    refuse_several([name for name in ranks if ranks[name] == min(ranks.values())], "outcome", where)
    return [AnswerColumn(outcome, heading) for heading in sorted(ranks, key=ranks.__getitem__)]


def _rank(heading: str, outcome: str) -> int | None:
    words = _LEGEND.sub("", words_of(heading))
    fits = (
        heading_key(heading) == heading_key(outcome),
        heading_key(stems(words)) == heading_key(stems(outcome)),
        outcome == MORTALITY and bool(_DEATH_IN_HOSPITAL.fullmatch(heading_key(words))),
        is_bare_outcome(heading),
    )
    return fits.index(True) if any(fits) else None


def is_bare_outcome(heading: str) -> bool:
    return _LEGEND.sub("", words_of(heading)) == "outcome"


def question_heading(outcome: str, headings: Collection[str], where: str) -> str | None:
    """An outcome with a question of its own gives it up only for one that names the outcome."""
    for name in (f"{outcome} question", *(() if outcome in USUAL_QUESTIONS else QUESTION_HEADINGS)):
        if found := [heading for heading in headings if heading_key(heading) == heading_key(name)]:
            refuse_several(found, "question", where)
            return found[0]
    return None
