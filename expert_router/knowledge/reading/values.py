"""What follows the name of a measurement: its value and unit, and the range or flag that comes with them."""

import re
from dataclasses import dataclass

from expert_router.knowledge.reading.measurements import Level, level_in

LOW = r"low|decreased|reduced|diminished|depressed|suppressed|undetectable|↓{1,3}"
HIGH = r"high|elevated|raised|increased|↑{1,3}"
DEGREE = r"(?:[a-z]{2,14}ly|very|also|still|both|all|too|quite|rather|somewhat|now)"

_NUMBER = (
    r"(?:\d{1,3}(?:,\d{3}){1,2}(?!\d)|\d{1,3} 000\b|\d{1,9}(?:\.\d{1,9}|,\d{1,2}(?![\d,.]))?|\.\d{1,9})(?!\d)"
)
_LINK = re.compile(
    r"(?:\s?2?[+⁺]{1,2}|-(?=\s*+[:=]|\d)|\)|/[\w .]{1,30}(?= in | \[))?(?:[ \t]++"
    r"|[:=|*~≈]|,(?= ?\d)|[-–](?=\s)|\.(?=total)"
    r"|(?P<aside>[(\[](?![\d<>]|(?:low|high|elevated|[HL])[)\];])[^()\[\]\n]{1,40}+[)\]])|[(\[](?=[\d<>])"
    r"|(?P<specimen>(?:in|by|of) [a-z\d][^:;,.\n()]{0,70}+(?=:)|in (?:the |her "
    r"|his )?(?:urine|csf|serum|plasma|blood)\b"
    r"|, (?:urine|csf|serum|plasma|blood|total)(?=\s*+[:\d(]))"
    r"|\b(?:counts?|levels?|concentrations?|values?|activity|excretion"
    r"|total|of|was|were|is|are|at|to|up|had|has"
    r"|been|be|measur(?:ed|ing)|found|only|about|around|reached|remain(?:s|ed)"
    r"|came back|running|on the|dropped|fell|rose"
    r"|fallen|risen|climbed|declined|improved|worsened|down"
    rf"|{DEGREE})\b(?<!hourly)(?<!daily)|(?P<denial>not\b)"
    rf"|(?P<said>(?:(?P<low>{LOW}|below (?:the )?normal)|(?P<high>{HIGH}"
    rf"|above (?:the )?normal)|normal)(?: side)?(?![\w-]))"
    r"){0,24}",
    re.IGNORECASE,
)
_PER = r"\s?(?:/|per )\s?"
_UNIT = (
    rf"(?:[x×*]\s?)?10\s?[\^*e(]?\s?[\d³⁶⁹¹²]{{1,2}}\)?(?: cells)?{_PER}\w{{1,10}}+"
    r"|[x×]\s?10\S{1,3}"
    rf"|[a-zµμ\[\]]{{0,16}}+(?:{_PER}(?:cubic |1\.73 ?"
    rf"|24 ?)?[a-zµμ][\w³²^]{{0,12}}+){{1,2}}|%|(?:°|º|deg\w*)\s?(?:[cf]\w*)?|℃"
    r"|(?:mm ?hg|bpm|beats|breaths|fl|pg|ms|msec|s|sec|seconds|c|f|cel|celsius"
    r"|fahrenheit|[mµμnk]?g|mcg|ml|cm|mm|kpa|i?u"
    r"|units?|mmol|meq|percent|cells|(?-i:k|K(?![ :=+]{1,3}\d)))\b"
    r"|[^\n(),;\d]{1,40}(?=\((?:low|high|normal)[;)])"
)
_NO_RESULT = (
    r"\s?(?:-|–)?(?:(?:days?|hours?|weeks?|months?|years?|times?|fold|st|nd|rd|th)\b|\+|[/.]\d{1,2}[/.]\d)"
)
_VALUE = re.compile(
    rf"(?:(?P<bound>[<>≤≥]|less than|more than|greater than)=?\s?)?(?P<number>(?>{_NUMBER}))(?!{_NO_RESULT})"
    rf"(?:[/–-]{_NUMBER})?(?:[ \t|]{{0,20}}+(?P<unit>{_UNIT}))?(?!\w)",
    re.IGNORECASE,
)
_REFERENCE = (
    r"(?:normal|ref|reference|range|nr|nv|n|rr|nl|uln|upper limit(?: of normal)?)\b"
    r"(?:[ .:,=]|\b(?:range|values?|interval|limits?|level|is|of|for age|adult)\b){0,9}"
)
_POWER = r"[x×*]\s?10\s?[\^*e]?\s?[\d³⁶⁹¹²]{1,2}+(?:\s?/\s?[a-zµμ]{1,3}+[3³]?)?"
_SCALE = rf"(?:\s?(?:%|{_POWER}|[a-zµμ]{{0,6}}/[a-zµμ]{{1,3}}))?"
_RANGE = (
    rf"(?:(?P<from>{_NUMBER}){_SCALE}\s?(?:[-–—~]|to)\s?(?P<to>{_NUMBER})"
    rf"|(?:[<≤]=?|less than|up to|below|(?<=uln )|(?<=limit of normal )|(?<=limit ))\s?(?P<under>{_NUMBER})"
    rf"|(?:[>≥]=?|more than|above|at least)\s?(?P<over>{_NUMBER}))(?!{_NO_RESULT})"
)
_LEFT_OR_LITRES = (
    r"\s(?:arm|leg|side|upper|lower|hand|foot|wrist|thigh|calf|ankle|ear|finger|radial|brachial|femoral|[ul]e"
    r"|nc|np|o2|oxygen|nasal|via|and\sr)\b"
)
_HEIGHT = r"\s\d[\d.]{0,5}+\s?c?m\b"
_FLAG = (
    rf"(?:(?:{DEGREE}|critical)\s)?(?:(?P<normal>(?:(?:high|low)[ -])?normal|wnl"
    rf"|within (?:the )?(?:normal|range)[a-z ]{{0,9}})"
    rf"|(?P<low>{LOW}|(?-i:LL?)(?!{_LEFT_OR_LITRES}))|(?P<high>{HIGH}|(?-i:HH?)(?!{_HEIGHT})))"
)
_NOTE = re.compile(
    rf"[ \t|*!]{{0,40}}+(?:[,;-]\s?(?=[a-z]))?(?P<opening>[(\[])?\s?"
    rf"(?:(?:{_REFERENCE})?{_RANGE}{_SCALE}|{_FLAG}(?=\s*+(?:[)\],;.|*(\[\d<>]|$)"
    rf"|\n|  |\t|(?<= [LH]) |(?<=[↑↓])| for age))"
    r"(?:\s?[)\]])?",
    re.IGNORECASE,
)
_CONVERSION = re.compile(r"\s?[(\[]\d[\d.,]{0,9}+ ?[^\d\s()\[\]–-][^()\[\]\n–-]{0,12}+[)\]]")
_DAY = r"(?:[0-2]?\d|3[01])"
_DATE = re.compile(
    rf"(?:on\s)?(?:{_DAY}/{_DAY}(?:/\d{{2,4}})?|{_DAY}[.-]{_DAY}[.-]\d{{2,4}}|\d{{4}}-\d\d-\d\d)"
    r"(?:\s\d\d:\d\d)?\)?(?:[ \t:=|]|was|is){1,9}+(?=[\d<>])",
    re.IGNORECASE,
)
_RANGE_FIRST = re.compile(rf"(?=\d[\d.]{{0,9}}+\s?[-–]){_RANGE}(?:[ \t|]{{2,40}}+|\t)(?=\d)")
# With a space on one side only, as in "eGFR 45 >60", the sign gives the range.
_ARROW = re.compile(r"(?: ?\([^()\n]{1,12}\))?[ \t]?(?:[-–=]{1,2}>|[→⟶➔])[ \t]?|(?<=\d)(?:>{1,2}| >{1,2} )")
_FROM, _TO = re.compile(r"\s?from\s", re.IGNORECASE), re.compile(r"\s(?:(?:up|down)\s)?to\s", re.IGNORECASE)
_LONGEST_TREND = 12
_CHANGED = re.compile(r"(?:increased|decreased|reduced) (?:to|by|from)\b", re.IGNORECASE)
_SPELT_UNITS = [
    (re.compile(pattern), unit)
    for pattern, unit in [
        (r"[µμ]|micro|mc(?=[gl])", "u"),
        (r" per ", "/"),
        (r"[\s°º\[\]]|deg(?:rees?)?|cells|beats|breaths", ""),
        (r"milli", "m"),
        (r"moles?|eq(?:uivalents?)?", "mol"),
        (r"grams?|gm", "g"),
        (r"deci", "d"),
        (r"lit(?:er|re)s?", "l"),
        (r"iu|units?", "u"),
        (r"^bpm", "/min"),
        (r"^cm", "length"),
        (r"℃", "c"),
        (r"^percent", "%"),
        (r"^(?:[x×*]?10[\^*e(]?[39³⁹].*|k(?:/.*)?)$", "count"),
        (r"^/(?:mm|cumm|cubicm|cmm|ul).*", "/ul"),
    ]
]


@dataclass(frozen=True)
class Reading:
    """What is said after a measurement's name."""

    end: int
    specimen: str
    said: Level | None = None
    """By a word or a flag, or by the value's own range."""
    value: float | None = None
    unit: str = ""
    is_plural: bool = False


def _number(text: str) -> float:
    return float(re.sub(r",(?=\d{3})| ", "", text).replace(",", "."))


def _unit(written: str) -> str:
    unit = written.casefold()
    for pattern, spelling in _SPELT_UNITS:
        unit = pattern.sub(spelling, unit)
    return unit


def _by_range(value: float, note: re.Match[str]) -> Level:
    low, high = _number(note["from"] or note["over"] or "0"), note["to"] or note["under"]
    limit = _number(high) if high else low
    # A count is often given by the microlitre, and its range by the thousand.
    if value >= 1000 and limit < 1000 and note["from"] and "/" in note[0] and re.search("[x×]", note[0]):
        value /= 1000
    return level_in(value, low, limit if high else float("inf"))


def _own_level(text: str, end: int, value: float) -> tuple[Level | None, int]:
    """A flag outranks a range, which may be rounded or for another age."""
    flagged: Level | None = None
    ranged: Level | None = None
    if conversion := _CONVERSION.match(text, end):
        end = conversion.end()
    for _ in range(3):
        if not (note := _NOTE.match(text, end)):
            break
        end = note.end()
        if note["normal"] or note["low"] or note["high"]:
            flagged = flagged or ("normal" if note["normal"] else "low" if note["low"] else "high")
        else:
            ranged = ranged or _by_range(value, note)
    return flagged or ranged, end


def _values(text: str, position: int) -> list[re.Match[str]]:
    """One value, or each of a trend such as "140 -> 72" or "from 14 to 7"."""
    if date := _DATE.match(text, position):
        position = date.end()
    since = _FROM.match(text, position)
    position, values = since.end() if since else position, list[re.Match[str]]()
    while len(values) < _LONGEST_TREND and (value := _VALUE.match(text, position)):
        values.append(value)
        if not (step := (_TO if since else _ARROW).match(text, value.end())):
            break
        position = step.end()
    return [] if since and len(values) == 1 else values


def reading_after(text: str, position: int) -> Reading:
    link = _LINK.match(text, position)
    assert link is not None
    specimen = f"{link['specimen'] or ''} {link['aside'] or ''}"
    said: Level | None = (
        "low" if link["low"] else "high" if link["high"] else "normal" if link["said"] else None
    )
    if link["denial"] and said:
        said = "normal"
    if said and _CHANGED.match(text, link.start("said")):
        said = None
    first = _RANGE_FIRST.match(text, link.end())
    if not (values := _values(text, (first or link).end())):
        if not link["said"] and (flag := _NOTE.match(text, link.end())) and flag["opening"]:
            said = "low" if flag["low"] else "high" if flag["high"] else None
            return Reading(flag.end(), specimen, said)
        end = link.end("said") if link["said"] else link.end("aside") if link["aside"] else position
        return Reading(end, specimen, said, is_plural=bool(re.search(r"\b(?:were|are)\b", link[0])))
    value = values[-1]
    number = _number(value["number"])
    if value["bound"]:
        number *= 0.999 if value["bound"][0] in "<≤lL" else 1.001
    in_label = re.fullmatch(rf"[(\[]({_UNIT})[)\]]", link["aside"] or "", re.IGNORECASE)
    written = next((one["unit"] for one in reversed(values) if one["unit"]), "")
    unit = _unit(written or (in_label[1] if in_label and "volume" not in in_label[1] else ""))
    own, end = _own_level(text, value.end(), number)
    if first and not own:
        own = _by_range(number, first)
    return Reading(end, specimen, own or said, number, unit)
