"""Words of clinical text, each reduced to a key that its spellings share."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import Stemmer


class Word(NamedTuple):
    key: str
    start: int
    end: int


_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+(?:['’][sS]\b)?")
_GREEK = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "λ": "lambda", "ø": "o"}
)
_ROMAN = re.compile(r"(i|ii|iii|iv|v|vi|vii|viii|ix|xi|xii|xiii)([a-d]?)")
_NUMERALS = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"]
_LETTERED = re.compile(r"(?:type|group|vitamin|class|stage|grade|itis|ia|za)[ -]$", re.IGNORECASE)
_FOLLOWED_BY_WORD = re.compile(r"(?<!\s)\s++\w")
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in [
        (r"(?<=...)ies$", "y"),
        (r"(?<=...)oses$", "osis"),
        (r"(?<=..)(ss|us)es$", r"\1"),
        (r"(?<=..[^sui])s$", ""),
        (r"(?<=...)ae$", "a"),
        (r"(?<=..[lvbch])i$", "us"),
        (r"[ao]e(?=.)", "e"),
        (r"(?<=...)our$", "or"),
        (r"(?<=..[tb])re$", "er"),
        (r"(?<=...)is(?=ed$|ation$|ing$)", "iz"),
        (r"sulph", "sulf"),
        (r"leuc(?=[oe])", "leuk"),
        (r"(?<=....)e$", ""),
    ]
]


def _respell(word: str) -> str:
    for pattern, spelling in _RESPELLINGS:
        word = pattern.sub(spelling, word)
    return word


@lru_cache(maxsize=200_000)
def word_key(word: str) -> str:
    """The same key for any case, accent, plural, possessive, Roman numeral or British spelling."""
    folded = unicodedata.normalize("NFKD", word.casefold().translate(_GREEK))
    folded = "".join(c for c in folded if not unicodedata.combining(c))
    folded = folded.removesuffix("'s").removesuffix("’s")
    if folded != "via" and (roman := _ROMAN.fullmatch(folded)):
        return f"{_NUMERALS.index(roman[1]) + 1}{roman[2]}"
    return _respell(folded) if folded.isalpha() else folded


def key_set(words: str) -> frozenset[str]:
    return frozenset(word_key(word) for word in words.split())


_SKIPPED = key_set("the an of in on at to for by his her their its")

# Anatomy and direction only. Names of diseases come from the ontologies and nowhere else.
_SAME_MEANING = """
    high elevated increased raised elevation increase higher rising excess excessive
    low decreased reduced diminished decrease reduction lowered depressed
    large enlarged enlargement big
    dilated dilation dilatation
    absent absence
    abnormal abnormality anomaly
    thick thickened thickening
    weak weakness
    swollen swelling
    delay delayed
    pain painful
    kidney renal
    liver hepatic
    heart cardiac
    lung pulmonary
    skin cutaneous
    eye ocular
    stomach gastric
    spleen splenic
    abdomen abdominal
    muscle muscular
    face facial
    tooth teeth dental
    foot feet
    artery arterial
    vein venous
    aorta aortic
    ovary ovarian
    uterus uterine
    testis testes testicular testicle
    pancreas pancreatic
    esophagus esophageal
    intestine intestinal bowel
    colon colonic
    rectum rectal
    retina retinal
    cornea corneal
    conjunctiva conjunctival
    cerebellum cerebellar
    ventricle ventricular
    atrium atrial
    pelvis pelvic
    urine urinary
    nose nasal
    penis penile
    vagina vaginal
    vulva vulvar
    prostate prostatic
    hypoplasia hypoplastic
    atrophy atrophic
    tumor neoplasm
    disease disorder syndrome
    hereditary familial inherited
    1 one
    2 two
    3 three
    4 four
"""
_LOOSE = {
    word_key(word): word_key(line.split()[0]) for line in _SAME_MEANING.splitlines() for word in line.split()
}
_LEARNED_ENDING = re.compile(r"(?<=[a-z]{4})(?:ia|osi|ot|os|ium|um|us|ar|ic|al|a|i|o)$")
_UNSAID = key_set("type form")


def _is_article(text: str, start: int, end: int) -> bool:
    """Whether an "a" is the article rather than the letter of "vitamin A"."""
    before = text[max(0, start - 10) : start]
    if _LETTERED.search(before) or not _FOLLOWED_BY_WORD.match(text, end):
        return False
    return text[start] == "a" or not before.rstrip(" ")[-1:].isalnum()


def split_words(text: str) -> list[Word]:
    """The words of `text` without articles and bare prepositions."""
    words = []
    for match in _WORD.finditer(text):
        key = word_key(match[0])
        if key not in _SKIPPED and not (key == "a" and _is_article(text, *match.span())):
            words.append(Word(key, *match.span()))
    return words


def word_keys(text: str) -> list[str]:
    return [word.key for word in split_words(text)]


def name_key(text: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(word_keys(text)) or text.strip().casefold()


def loosen(key: str) -> str:
    """One key for words that mean the same, such as "renal" and "kidney"."""
    return _LOOSE.get(key, key)


def bag_key(keys: Iterable[str]) -> str:
    """What two wordings of one name have in common, whatever their order."""
    return " ".join(sorted(loosen(key) for key in keys if key not in _UNSAID))


@lru_cache(maxsize=200_000)
def stem(key: str) -> str:
    """A coarse root for retrieval. It joins words that a name must keep apart."""
    # A stemmer holds state, so threads cannot share one.
    return _LEARNED_ENDING.sub("", Stemmer.Stemmer("english", 0).stemWord(loosen(key)))
