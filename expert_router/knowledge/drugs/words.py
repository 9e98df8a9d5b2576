"""The words of a drug's name that say which drug it is."""

import re
import unicodedata
from collections.abc import Sequence

_UNIT = r"(?:%|(?:mg|mcg|ug|μg|g|grams?|ml|l|units?|iu|meq|mmol)\b)"
# The digits of "B12" are part of a name, and those of "aspirin81mg" are not.
DOSE = re.compile(
    rf"(?<![\d.,])(?<!\b[a-z])\d[\d.,]{{0,12}}+[ -]?{_UNIT}"
    rf"(?: ?/ ?[\d.]{{0,8}}+ ?(?:ml|l|kg|hr?|min|day)\b){{0,3}}"
)
BRACKETS = re.compile(r"[(\[]([^()\[\]]{0,100})[)\]]")
JOINS = re.compile(r"\bw/|[/+&;]|(?<!insulin),|\b(?:and|with|plus)\b")
_TOKEN = re.compile(r"[a-z][a-z\d]*+|\d++(?:[a-z]\b|-[a-z]++)?")
_VITAMIN = re.compile(r"[a-ek](?:\d|1[0-2])?")
_NUMERAL = re.compile(r"([ivx]{1,4})(a?)")
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii")
_SPELLINGS = (("ic acid", "at"), ("ph", "f"), ("th", "t"), ("y", "i"), ("oe", "e"), ("ae", "e"))


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FORMS = _set(
    """
    iv po pr sl im sc ec er xl xr sr cr dr ir odt nf extended immediate delayed sustained modified release
    oral intravenous intramuscular subcutaneous sublingual inhaled nebulized nebulised rectal transdermal
    liquid solution soln suspension susp tab tabs tablet tablets cap caps capsule capsules powder cream
    ointment oint gel jelly lotion patch neb nebulizer inhaler inhalers inhalation mdi nasal spray rinse eye
    ophth ophthalmic drops injection injections inj infusion drip bolus topical chewable disintegrating
    gum lozenge lozenges enema suppository elixir syrup unspecified form
    replacement supplement supplements supplementation human regular recombinant concentrate coagulation
    low high dose taper sliding scale daily nightly bid tid qid prn start stop hold continue empiric
    """
)
SALTS = _set(
    """
    hcl hydrochloride hydrobromide sodium sod na potassium calcium magnesium sulfate tartrate bitartrate
    succinate citrate fumarate maleate mesylate mesilate besylate besilate oxalate acetate bromide propionate
    gluconate phosphate chloride carbonate bicarbonate oxide hydroxide lactate nitrate fluoride iodide
    xinafoate
    """
)
MINERALS = _set(
    "sodium potassium calcium magnesium ferrous ferric iron zinc aluminum ammonium barium silver copper"
)
_NUMBERED = _set("factor interleukin omega type alfa beta gamma")
_SAME_WORD = {
    "sulphate": "sulfate",
    "aluminium": "aluminum",
    "alpha": "alfa",
    "succ": "succinate",
    "hydrox": "hydroxide",
    "bicarb": "bicarbonate",
    "vit": "vitamin",
    "vitamins": "vitamin",
}


def lower(text: str) -> str:
    """In lower case, without accents, and with plain hyphens and spaces."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = ("-" if unicodedata.category(c) == "Pd" else c for c in letters if not unicodedata.combining(c))
    return " ".join("".join(plain).split())


def naming_words(text: str) -> list[str]:
    """Without forms, routes and strengths. A number that tells one drug from another stays."""
    words: list[str] = []
    for token in _TOKEN.findall(text):
        word, last = _SAME_WORD.get(token, token), words[-1] if words else ""
        if last == "factor" and (numeral := _NUMERAL.fullmatch(word)) and numeral[1] in _NUMERALS:
            words.append(f"{_NUMERALS.index(numeral[1]) + 1}{numeral[2]}")
        elif not word[0].isdigit():
            words += [] if word in _FORMS else [word]
        elif len(last) == 1 and is_vitamin(last + word):
            words[-1] += word
        elif "-" in word or (last in _NUMBERED and len(word) <= 3):
            words.append(word)
    return words


def is_vitamin(word: str) -> bool:
    """Whether it can follow the word "vitamin", as "c" and "b12" can."""
    return bool(_VITAMIN.fullmatch(word))


def without_salt(words: Sequence[str]) -> list[str]:
    """A mineral keeps its salt, which is the drug."""
    if not words or words[0] in MINERALS:
        return list(words)
    return [words[0], *(word for word in words[1:] if word not in SALTS)]


def written_parts(text: str) -> list[list[str]]:
    """The naming words of each ingredient that a name in lower case lists."""
    return [words for part in JOINS.split(BRACKETS.sub(" ", text)) if (words := naming_words(part))]


def spelling_key(words: Sequence[str]) -> str:
    """The same for the international and the national spelling, and for an acid and its salt."""
    key = " ".join(word.removesuffix("e") if len(word) > 5 else word for word in words)
    for national, international in _SPELLINGS:
        key = key.replace(national, international)
    return key
