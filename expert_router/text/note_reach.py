"""How far a cue reaches in a note, whose sentences run on with little grammar."""

import re

from expert_router.text.cues import Span, words_pattern
from expert_router.text.negation import Sentence, end_of_words
from expert_router.text.note_cues import BEFORE_IN_A_NOTE, NO_APOSTROPHE

_DENIES_A_VERB = re.compile(rf"not|never|cannot|\b\w+n['’]t|{NO_APOSTROPHE}", re.IGNORECASE)
_OF_HAVING = re.compile(
    r"(?<!\s)\s++(?:\w++\s++){0,2}?(?:(?:ha[vds]|show|reveal|report|experienc"
    r"|associat|accompan|exhibit|develop|suffer"
    r"|not(?:e|ic)|complain|find|detect|identif|demonstrat|suggest|indicat|present|diagnos|consistent|observ"
    r"|endors|display|support|confirm|typical|recall|describ|manifest|cause|disclos"
    r"|align|induc|provok|elicit|become|became)\w*+|any\b)"
    r"|(?<!\s)\s++(?:(?:an?|in|been|be|feel|felt|appear|seem|look|\w+ly)\s++){0,2}_",
    re.IGNORECASE,
)


def _not_after(words: str) -> str:
    return "".join(rf"(?<!{word}\s)" for word in words.split())


_GOES_ON_AFTER_WITH = """
    associated consistent compatible present diagnosed problems issues individuals relatives members anyone
    align
"""
_NEW_TOPIC = words_pattern(
    rf"""
    (?:due|owing|secondary|prior|attributed) to|after|before|until|when|causing|resulting|leading|followed
    (?=with){_not_after(_GOES_ON_AFTER_WITH)}with
    (?:within|inside|around)(?= the _)
    (?=for){_not_after("evidence argument significant suspicious concern criteria tive")}for
    besides|beyond|based on|endors\w+|c/o|complain(?:s|ed|ing)|admits
    reports|\+ve|pos for|now|then|still|to explain
    presented|presents|presenting|developed|underwent|as the cause|(?:of
    from|in|to) (?:his|her|the known) (?=_)\w*
    """
)
_VERB = words_pattern(r"(?<!\bthere\s)(?:was|were|is|are|has|had|showed|revealed|shows|reveals)")
_NEXT_LABEL = re.compile(r"(?:[,;]|(?<=[_a-z])\s(?=[A-Z]))\s{0,9}[^\W\d][\w ]{0,30}+:")
_AFFIRMS = re.compile(
    r"(?:,|\band)\s{1,4}(?:mild|moderate|severe|marked|slight|some|occasional|intermittent|persistent|ongoing"
    r"|worsening|positive|normal|elevated|increased|decreased|low|high|known|an?|\d+)\b(?!-)",
    re.IGNORECASE,
)
_COMMA, _OR, _NAME = re.compile(",(?!\\d)"), words_pattern("or|nor"), re.compile("_++")
_LAST_OF_THE_SUBJECT = re.compile(
    r", and (?!the |an? )(?:\w{1,30} ){1,4}were (?:observed|noted|seen|found|detected|reported|present)"
)
_POINTING_TO = re.compile(
    r"\s(?:\w{1,20}\s){0,2}(?:findings?|signs?|features?|evidence|symptoms?|changes|abnormalit(?:y|ies))\s"
    r"(?:suggesting|indicating|(?:to|that|which)\s(?:would\s)?(?:suggest|indicat|support)\w{0,2})\b",
    re.IGNORECASE,
)
_EXAMPLES = re.compile(r"(?:,\s|\s\(?)(?:such\sas|including|e\.?g\b|for\sexample)", re.IGNORECASE)
_OF_SIGNS = re.compile(r"suggest|suspici|concern|worrisome", re.IGNORECASE)
_BUT = words_pattern("but|however|except|he|she|has|had")
_BARE_ITEMS = re.compile(
    r"(?:,\s{0,4}+(?:and\s)?(?:(?!\d)[\w/-]{1,30}+\s?){1,3}(?<!\d)(?:\([^()]{0,40}\)\s?)?(?=[,.;]|$)){1,30}"
)
_AN_ADJECTIVE = re.compile(
    r",\s{0,4}+(?:and\s)?(?:(?:\w{1,20}ly|very)\s)?"
    r"(?:\w{2,30}(?:ic|[^e]ed|ous|ile|ive|ish|ful|less|ese|[sz]y)(?<!psy)|pale|sweaty|itchy)(?=[,.;]|\sand\b|$)",
    re.IGNORECASE,
)
_NO_SYMPTOM = words_pattern(
    "distress|alcohol|etoh|smoking|tobacco|drugs|medications|meds|complaints|concerns"
)
_TAKES_A_LIST = re.compile(r"den|neg|-ve|may|might|could|differ|ddx|altern|other|also|rul|excl|r/o|abs", re.I)
_BRACKETED_LAST = re.compile(r"\([\w\s,/-]{1,150}+\)$")
_SUBJECT_START = words_pattern(
    r"with|who|after|during|despite|(?:work-?up|evaluation|imaging|ct|mri) (?:of|for) \w+"
)


class NoteSentence(Sentence):
    def __init__(self, text: str, written: str) -> None:
        super().__init__(text)
        self.written = written
        """With its names in sight."""


def _end_of_bare_items(sentence: NoteSentence, cue: re.Match[str], comma: int) -> int:
    """Without an "or", only like items go on: "no fever, chills", but not "no distress, jaundiced"."""
    text, names = sentence.text, sentence.places(_NAME)
    # In "short stature, no fever, scoliosis", the list is one of things that are there.
    if names.last_end(cue.start()) > sentence.clause_start(cue.start()) or cue[0].lower() == "without":
        return comma
    is_unlike = sentence.places(_NO_SYMPTOM).next_start(cue.end(), comma) < comma
    if is_unlike or not (bare := _BARE_ITEMS.match(text, comma)):
        return comma
    adjective = _AN_ADJECTIVE.search(sentence.written, comma, bare.end())
    return adjective.start() if adjective else bare.end()


def reach_forward(sentence: NoteSentence, cue: re.Match[str]) -> Span:
    text, start = sentence.text, cue.end()
    if _DENIES_A_VERB.fullmatch(cue[0]):
        if not (having := _OF_HAVING.match(text, start)):
            return start, start
        start = having.end() - having[0].endswith("_")
    if pointing := _POINTING_TO.match(text, start):
        start = pointing.end()
    heads_a_list = text.startswith(":", start)
    end = sentence.places(_BUT).next_start(start, len(text)) if heads_a_list else sentence.clause_end(start)
    # In "no A, B, and C were seen", the verb is the whole list's.
    if (last := _LAST_OF_THE_SUBJECT.match(text, end)) and sentence.places(_VERB).last_end(end) <= (
        sentence.clause_start(start)
    ):
        end = last.end()
    end = sentence.places(_NEXT_LABEL).next_start(start + 1, end)
    end = sentence.places(_NEW_TOPIC).next_start(start + 2, end)
    comma = sentence.places(_COMMA).next_start(start + 1, end)
    examples = sentence.places(_EXAMPLES).next_start(start, end)
    if examples <= comma and examples < end:
        # The examples of what is denied are denied too, but those of suggestive signs are there.
        return start, examples if _OF_SIGNS.match(cue[0]) else end
    if (closer := sentence.places(_OR).next_start(comma, end)) < end:
        return start, sentence.places(_AFFIRMS).next_start(closer, end)
    end = sentence.places(_AFFIRMS).next_start(start + 1, end)
    if _TAKES_A_LIST.match(cue[0]) or heads_a_list or comma >= end:
        return start, end
    return start, min(_end_of_bare_items(sentence, cue, comma), end)


def reach_back(sentence: Sentence, cue: re.Match[str]) -> Span:
    start, end = sentence.reach_back(cue)
    words_end = end_of_words(sentence.text, end, " ,")
    # In "viral screen (A, B, C) negative", the commas part no statements.
    if listed := _BRACKETED_LAST.search(sentence.text, max(0, words_end - 200), words_end):
        return min(start, listed.start()), end
    if cue[0].lower().startswith(("were", "are")):
        start = max(start, sentence.places(_VERB).last_end(words_end))
    return max(start, sentence.places(_SUBJECT_START).last_end(words_end)), end


def stands_alone(sentence: Sentence, start: int, end: int) -> bool:
    """Whether "present" answers for its own item, and does not close "no fever or rash present"."""
    return not any(sentence.places(cue).next_start(start, end) < end for cue in (_OR, BEFORE_IN_A_NOTE[2][1]))
