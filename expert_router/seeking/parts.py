"""The separate things that one request asks for."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise

from expert_router.seeking.meaning import (
    LONGEST_REQUEST,
    PURPOSE,
    Lineage,
    Meaning,
    is_code,
    meaning_of,
    mentions,
    request_meaning,
    within,
)

MOST_PARTS = 12

_STOP = r"[;\n]|(?<=[a-z)]{2})[.?](?= [A-Z])|\b(?:as well as|along with|plus|and also)\b"
_BETWEEN = rf"(?P<stop>{_STOP})|,(?!\d)|\b(?i:and)\b| [&+] "
_SEPARATOR = re.compile(rf"{_BETWEEN}|(?P<slash>/)")
_NEXT_NUMBER = re.compile(r" (?=\d{1,2}[.)] )")
_LEAD_IN = re.compile(r"(?:[\s*•-]|\d{1,2}[.)]\s|(?:and|also)\b)*+", re.IGNORECASE)
_SPELLING_OUT = r"\b(?:includ(?:e|es|ing)|such as|e\.g|i\.e|specifically|particularly|especially)\b"
_ELABORATION = re.compile(rf"{_SPELLING_OUT}|{PURPOSE.pattern}", re.IGNORECASE)
_AFTER_HEAD = re.compile(rf"{_ELABORATION.pattern}|\bwith\b|[(:]", re.IGNORECASE)
_PHRASE_END = re.compile(rf"{_BETWEEN}|{_SPELLING_OUT}|\b(?:with|or)\b|[():]")
_LIST_OPENS = re.compile(r"[(:]|\bincluding\b")
_OF_A_SITE = re.compile(r"\b(?:of|from) ", re.IGNORECASE)
_LABORATORY = "laboratory tests"
_OF_ANY_FLUID = {"chemistry", "osmolality", "cultures"}
_SHORTEST_NAME = 3
_MOST_PIECES = 80


def panel_of(path: Lineage) -> Lineage | None:
    """The panel that an analyte or a vital sign is reported in."""
    if len(path) > 2 and path[1] in ("blood count", "chemistry", "vital signs"):
        return path[: 3 if path[1] == "chemistry" else 2]
    return None


def _slashes_after_a_test(request: str) -> Iterator[int]:
    for one, following in pairwise(mentions(request)):
        if one.tree == "enquiries" and request[one.end : following.start].strip() == "/":
            yield request.index("/", one.end)


def _pieces(request: str) -> Iterator[tuple[int, int, bool]]:
    """Where each starts and ends, and whether a stop comes before it. Brackets and names stay whole."""
    depths = list(accumulate(request, lambda depth, c: max(depth + (c in "([") - (c in ")]"), 0), initial=0))
    in_names = {place for name in mentions(request) for place in range(name.start + 1, name.end - 1)}
    slashes = set() if "ratio" in request else set(_slashes_after_a_test(request))
    start, after_stop = 0, False
    for separator in _SEPARATOR.finditer(request):
        if separator["slash"] and separator.start() not in slashes:
            continue
        if depths[separator.start()] or (separator.start() in in_names and not separator["stop"]):
            continue
        if request[start : separator.start()].strip():
            yield start, separator.start(), after_stop
            after_stop = False
        start, after_stop = separator.end(), after_stop or bool(separator["stop"])
    if request[start:].strip():
        yield start, len(request), after_stop


def _is_one_order(earlier: Lineage, later: Lineage) -> bool:
    if len(earlier) > 2 and len(later) > 2 and earlier[:2] == later[:2] == (_LABORATORY, "coagulation"):
        return True
    is_of_one_panel = panel_of(earlier) is not None and panel_of(earlier) == panel_of(later)
    return is_of_one_panel or within(later, earlier) or within(earlier, later)


def _is_elsewhere(earlier: Meaning, later: Meaning) -> bool:
    return bool(later.sites - earlier.sites or later.specimens - earlier.specimens - {("blood",)})


def _stands_alone(part: str, piece: str, after_stop: bool) -> bool:
    """Whether `piece` asks for something else than the `part` before it."""
    earlier, later = request_meaning(part), meaning_of(head_of(piece), forgiving=True)
    written = mentions(part)
    if _ELABORATION.match(piece) and not after_stop:
        return False
    if not earlier.enquiries:
        # "Chest and abdominal CT" has not yet said what it wants.
        is_a_name = earlier.words and not (earlier.sites or earlier.specimens or " " in part.strip())
        return bool(is_a_name and any(kind[0] == _LABORATORY for kind in later.enquiries))
    if not after_stop and any(meaning_of(part[: m.start()]).enquiries for m in _ELABORATION.finditer(part)):
        return False
    if not later.enquiries:
        # In a list of laboratory tests, a short name that the tree lacks is one more.
        is_a_name = len(piece.split()) <= 2 and any(len(word) >= _SHORTEST_NAME for word in later.words)
        is_listed = all(kind[0] == _LABORATORY for kind in earlier.enquiries) and head_of(part) == part
        return is_a_name and is_listed and not later.sites
    if _is_elsewhere(earlier, later):
        return True
    # "Urine sodium and osmolality" are both of the urine.
    is_of_a_fluid = any(name.tree == "specimens" and name.path != ("blood",) for name in written)
    if is_of_a_fluid and not later.specimens and all(_OF_ANY_FLUID & set(kind) for kind in later.enquiries):
        return False
    named = earlier.enquiries | {name.path for name in written if name.tree == "enquiries" and name.path[1:]}
    return not all(any(_is_one_order(own, kind) for own in named) for kind in later.enquiries)


def _trimmed(text: str) -> str:
    return _LEAD_IN.sub("", text, count=1).strip()


def _with_shared_site(part: str, following: str) -> str:
    """Both of "CT and MRI of the brain" are of the brain."""
    own, other, place = request_meaning(part), request_meaning(following), _OF_A_SITE.search(following)
    is_imaging = all(
        meaning.enquiries and {k[0] for k in meaning.enquiries} == {"imaging"} for meaning in (own, other)
    )
    if is_imaging and place and other.sites and not (own.sites or own.words):
        return f"{part} {head_of(following[place.start() :])}"
    return part


def _only_a_place(text: str) -> bool:
    said = meaning_of(text)
    return bool(said.sites or said.specimens) and not (said.enquiries or said.words)


def _belongs_ahead(before: str, place: str, piece: str) -> bool:
    """As "chest" does in "ECG, chest and abdominal CT"."""
    is_placed = any(name.tree != "enquiries" for name in mentions(before))
    return _only_a_place(place) and _only_a_place(piece.partition(" ")[0]) and not is_placed


def _as_a_list(request: str) -> str:
    """A numbered list gets a line for each entry, and "Labs (...)" loses its heading."""
    if request.startswith(("1. ", "1) ")):
        return _NEXT_NUMBER.sub("\n", request)
    opening = _LIST_OPENS.search(request)
    heading = meaning_of(request[: opening.start()]) if opening else None
    if opening and heading and heading.enquiries == {(_LABORATORY,)} and not _says_more(heading):
        listed = request[opening.end() :]
        return listed.replace(")", "", 1) if opening[0] == "(" and "(" not in listed else listed
    return request


def _says_more(heading: Meaning) -> bool:
    return bool(heading.words or heading.sites or heading.specimens - {("blood",)})


def parts_of(request: str) -> list[str]:
    """A request for one thing is its own only part."""
    if is_code(request):
        return [request]
    read, groups = _as_a_list(request[:LONGEST_REQUEST]), list[list[tuple[int, int]]]()

    def text(spans: list[tuple[int, int]]) -> str:
        return _trimmed(read[spans[0][0] : spans[-1][1]])

    for start, end, after_stop in islice(_pieces(read), _MOST_PIECES):
        piece = text([(start, end)])
        if not groups or _stands_alone(text(groups[-1]), piece, after_stop):
            last = groups[-1] if groups else []
            is_shared = len(last) > 1 and _belongs_ahead(text(last[:-1]), text(last[-1:]), piece)
            groups.append([last.pop()] if is_shared else [])
        groups[-1].append((start, end))
    parts = [text(spans) for spans in groups[:MOST_PARTS]]
    for place in reversed(range(len(parts) - 1)):
        parts[place] = _with_shared_site(parts[place], parts[place + 1])
    return parts if len(parts) > 1 else [request]


def head_of(part: str) -> str:
    """A request without its details, as "skin biopsy" is of "skin biopsy, including special stains"."""
    for detail in _AFTER_HEAD.finditer(part):
        if meaning_of(part[: detail.start()], forgiving=True).enquiries:
            return part[: detail.start()].strip(" ,")
    return part


def phrases_of(text: str) -> list[str]:
    """Cut wherever a list could go on, in brackets too."""
    cuts = [0, *(place for end in _PHRASE_END.finditer(text) for place in end.span()), len(text)]
    phrases = (text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [phrase for phrase in phrases if phrase]
