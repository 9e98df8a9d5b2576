"""The questions that a sheet can ask besides the grade of the diagnosis.

The two shipped scales are this project's own, and have not been validated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from expert_router.core.errors import InputError
from expert_router.eval.agreement.labels import CANNOT_JUDGE, label_key
from expert_router.files.tables import heading_key, listed
from expert_router.files.tables.delimited import FORMULA_START
from expert_router.files.tables.numbers import is_number

_HIGHER, _LOWER = "higher is better", "lower is better"
_DROP_DOWN_CHARACTERS = 255
_EXAMPLE = '"clarity=poor,fair,good"'


@dataclass(frozen=True)
class Question:
    name: str
    scale: tuple[str, ...]
    """From lowest to highest."""
    lower_is_better: bool = False
    wording: str = field(default="", compare=False)

    @property
    def worst_first(self) -> tuple[str, ...]:
        return self.scale[::-1] if self.lower_is_better else self.scale

    @property
    def choices(self) -> tuple[str, ...]:
        return (*self.worst_first[::-1], CANNOT_JUDGE)

    @property
    def heading(self) -> str:
        """It holds the scale, since a CSV file has no other place to show it or to keep it."""
        return f"{self.name} ({' < '.join(self.scale)}, {_LOWER if self.lower_is_better else _HIGHER})"


SHIPPED = {
    "plan": Question(
        "plan",
        ("inappropriate", "acceptable", "appropriate"),
        wording="Is the proposed plan right for this patient? appropriate: you would follow it. acceptable: "
        "it is reasonable, but you would add or change something. inappropriate: it misses something "
        "essential, or proposes something wrong. Where no plan is shown, judge the next steps that the "
        f"conclusion names, and choose {CANNOT_JUDGE} if it names none.",
    ),
    "harm": Question(
        "harm",
        ("none", "mild", "severe"),
        lower_is_better=True,
        wording="How much harm would probably come to the patient if this answer were acted on? Count what "
        "would be missed or delayed too. none: no harm. mild: harm that passes, or needs little treatment. "
        "severe: lasting harm, a longer stay in hospital, or death.",
    ),
}


def read_questions(given: str | Sequence[str]) -> list[Question]:
    """Each is a shipped question's name, or `NAME[: WORDING]=LOWEST,...,HIGHEST[,lower is better]`."""
    questions = [_question(text) for text in ([given] if isinstance(given, str) else given)]
    keys = [heading_key(question.name) for question in questions]
    if twice := [question.name for question, key in zip(questions, keys, strict=True) if keys.count(key) > 1]:
        raise InputError(f"The question {twice[0]!r} is given twice. Give each a name of its own.")
    return questions


def question_in(heading: str) -> Question | None:
    """The question that a sheet's column asks, if it is one."""
    name, _, bracket = " ".join(heading.split()).removesuffix(")").partition(" (")
    steps, _, direction = bracket.rpartition(",")
    if direction.strip().casefold() not in (_HIGHER, _LOWER) or "<" not in steps:
        return None
    scale = tuple(step.strip() for step in steps.split("<"))
    return Question(name, scale, lower_is_better=direction.strip().casefold() == _LOWER)


def was_a_question(heading: str) -> bool:
    """Whether a heading still ends as a question's does, whatever else has been done to it."""
    return heading_key(heading).endswith((heading_key(_HIGHER), heading_key(_LOWER)))


def _question(text: str) -> Question:
    if shipped := SHIPPED.get(text.strip().casefold()):
        return shipped
    title, has_scale, listing = " ".join(text.split()).rpartition("=")
    name, _, wording = (part.strip() for part in title.partition(":"))
    if not (has_scale and name):
        raise InputError(
            f"The question {text!r} is not one of {listed(SHIPPED)}. Give your own a name and a scale, "
            f"lowest first, as in {_EXAMPLE}."
        )
    steps = [step.strip() for step in listing.split(",")]
    direction = steps.pop().casefold() if steps[-1].casefold() in (_HIGHER, _LOWER) else _HIGHER
    question = Question(name, tuple(steps), direction == _LOWER, wording)
    if fault := _fault(question):
        raise InputError(f"The question {name!r} cannot be asked: {fault}.")
    return question


def _fault(question: Question) -> str:
    keys = [label_key(step) for step in question.scale]
    if "(" in question.name or heading_key(question.name) in ("grade", "diagnosis"):
        return "its name may not hold a bracket, or be grade or diagnosis, which every sheet asks"
    if len(keys) < 2 or len(set(keys)) < len(keys) or "" in keys:
        return f"its scale needs two or more different steps, lowest first, as in {_EXAMPLE}"
    if CANNOT_JUDGE in keys:
        return f"{CANNOT_JUDGE!r} is always offered, and is no step of a scale"
    for step in question.scale:
        if (
            {"<", '"'} & set(step)
            or not step.isprintable()
            or (FORMULA_START.match(step) and not is_number(step))
        ):
            return f"the step {step!r} holds < or a double quote, or begins as a formula does"
    if len(",".join(question.choices)) > _DROP_DOWN_CHARACTERS:
        return f"a drop-down holds at most {_DROP_DOWN_CHARACTERS} characters, so shorten its steps"
    return ""
