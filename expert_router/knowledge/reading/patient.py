"""The patient's age and sex, as a case states them."""

import re
from collections.abc import Sequence

_OPENING = 600
_SPELT = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: number for number, word in enumerate(f"{_SPELT} seventeen eighteen nineteen".split(), 1)}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80}
_NUMBERS |= _TENS | {"ninety": 90}
_WORD = "|".join(_NUMBERS)
_AMOUNT = rf"(?<![\w.])(?:\d{{1,3}}(?:\.\d{{1,4}})?(?!\d)|(?:{_WORD})(?:[ -](?:{_WORD}))?\b)"
_UNIT = r"(?:years?|yrs?|y|months?|mos?|mths?|weeks?|wks?|w|days?|d|hours?|(?-i:m))"
_LENGTH = rf"{_AMOUNT}[ -]?{_UNIT}(?:,?[ -]?(?:and[ -])?{_AMOUNT}[ -]?{_UNIT}){{0,2}}"
_PART = re.compile(rf"({_AMOUNT})(?:[ -]?({_UNIT})(?![a-z]))?", re.IGNORECASE)
_YEARS = {"y": 1.0, "m": 1 / 12, "w": 1 / 52, "d": 1 / 365, "h": 0.0}
_TYPICAL_AGE = {"infant": 0.5, "toddler": 2.0, "teenager": 15.0, "adolescent": 15.0, "elderly": 75.0}

_FIELD = r"(?:^|[,;.|*•/-]\s?|\s\s|\t|(?<=[:\d])\s|\b(?:patient|pt|current|[mf]|male|female)(?:['’]s)?\s)"
_IS = r"\**\s{0,9}[:=|\t-]\**\s{0,20}"
_AGE_FIELD = re.compile(
    rf"{_FIELD}age(?:\s?/\s?(?:sex|gender)| at (?:presentation|admission|last encounter))?"
    rf"(?:[ _]\(?(?:in )?(?P<unit>{_UNIT})\)?)?(?:{_IS}|\s)(?P<age>{_LENGTH}\b|{_AMOUNT})",
    re.IGNORECASE | re.MULTILINE,
)
_SEX_FIELD = re.compile(
    rf"\b(?:sex|gender)(?: at birth)?(?:{_IS}|\s)(?:\d{{1,3}}\s?\w{{0,5}}\s?[/,]\s?)?"
    r"(?:(f|female|woman|girl)|m|male|man|boy)\b(?!/)",
    re.IGNORECASE,
)
_SHORTHAND = r"(?:^|\b(?i:an?|pt|patient|is)\s|(?i:patient|pt|hpi|cc|id|history|demographics):\s?)[ *-]{0,4}"
_NOT_A_SIZE = r"(?! (?:cath|foley|drain|tube|sheath|stent))"
_YEARS_OLD = r"(?i:y\.?/?o\.?|yrs?|y|years?[ -]old)"
_AGE = re.compile(
    rf"(?P<old>{_LENGTH})(?:[ -]?(?:old|of age)|[./]?o(?:\b|[mf]\b)"
    rf"|,? (?=(?:male|female|man|woman|boy|girl|[mf])\b))"
    r"(?![ ,]{1,2}(?:\w+ )?(?:mother|father|brother|sister|primi|multi|gravida|G\d))"
    rf"|\baged (?P<aged>{_LENGTH}\b|{_AMOUNT})"
    rf"|(?-i:{_SHORTHAND}(?:(?P<short>\d{{1,3}})\s?/?\s?[MF]"
    rf"|[MF]\s?[/,]\s?(?P<after>\d{{1,3}}))\b){_NOT_A_SIZE}"
    r"|\b(?:male|female|man|woman), (?P<listed>\d{1,3})(?=[,.;]| y|$)",
    re.IGNORECASE | re.MULTILINE,
)
_AS_A_FRACTION = re.compile(
    r"(?<![\w/.])(\d{1,2})/(7|52|12)(?=[ -](?:old|baby|infant|boy|girl|male|female)\b)(?:[ -]old)?", re.I
)
_PER = {"7": "days", "52": "weeks", "12": "months"}
_STAGE_OF_LIFE = re.compile(r"\b(?:newborn|neonate|fetus|infant|toddler|teenager|adolescent|elderly)\b", re.I)
_SEX = re.compile(
    r"(?i:\b(?:(?P<female>female|woman|girl|lady|she)|male|man|boy|gentleman"
    r"|he)\b)|\b(?:(?P<title>Mrs|Ms|Miss)|Mr)\b"
    rf"|(?:{_SHORTHAND}\d{{1,3}}\s?/?\s?|\d[ -]?{_YEARS_OLD},?\s?"
    rf"|\d\s?[md]/?o\s)(?:(?P<f>F|(?<=o )f)|M|(?<=o )m)\b{_NOT_A_SIZE}"
    rf"|{_SHORTHAND}(?:(?P<first>F)|M)\s?[/,]\s?\d",
    re.MULTILINE,
)


def _years(length: str, unit: str = "y") -> float:
    total = 0.0
    for amount, own_unit in _PART.findall(re.sub(r"(?<=[a-z])(?=\d)", " ", length.lower())):
        count = float(amount) if amount[0].isdigit() else sum(_NUMBERS[w] for w in re.split("[ -]", amount))
        total += count * _YEARS[(own_unit or unit)[0].lower()]
    return total


def _opening(texts: Sequence[str]) -> str:
    """The start of a case, where an age or a sex is the patient's own."""
    return "\n".join(text[:_OPENING] for text in texts[:_OPENING])[:_OPENING]


def stated_age(texts: Sequence[str]) -> float | None:
    """In years. A field such as "Age: 54" counts wherever it stands, and prose only at the start."""
    field = next(filter(None, map(_AGE_FIELD.search, texts)), None)
    opening = _AS_A_FRACTION.sub(lambda age: f"{age[1]} {_PER[age[2]]} old", _opening(texts))
    told = _AGE.search(opening)
    stage = _STAGE_OF_LIFE.search(opening)
    if field and (":" in field[0] or not told):
        return _years(field["age"], field["unit"] or "y")
    if told and not (stage and stage.end() + 80 < told.start()):
        return _years(next(filter(None, told.groups())))
    return _TYPICAL_AGE.get(stage[0].lower(), 0.0) if stage else None


def is_female(texts: Sequence[str]) -> bool | None:
    """Going by a field such as "Sex: F", or else by the first word that tells."""
    match = next(filter(None, map(_SEX_FIELD.search, texts)), None) or _SEX.search(_opening(texts))
    return None if match is None else any(match.groups())
