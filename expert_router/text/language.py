"""Whether a text is in another language than English, told from its script and its commonest words."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = _words(
    "the and of with was were is are has had have for on at to from his her she he not without after since "
    "year years old day days week weeks shows left right pain fever history"
)
# Words that are also English, or clinical abbreviations (ALS, AV, MIT, PAS, UNE), count only in lower case.
FOREIGN_WORDS = _words(
    "der das und mit seit ist nicht eine einer einem im bei von zur zum keine kein ohne nach auf tagen jahre "
    "jähriger jährige fieber schmerzen patientin links rechts weiblich männlich akute akuter "
    "akutes beidseits verdacht "
    "le les des du une est avec depuis dans sans sur aux pas pour au et ans jours fièvre douleur homme femme "
    "el los las del una con por desde años días que sin para hace fiebre paciente mujer presenta de la en y "
    "il della di che da anni giorni senza nel febbre dolore paziente donna uomo "
    "com em não uma há dias anos sem febre dor mulher homem "
    "het een van sinds niet geen jaar dagen koorts pijn "
    "och att inte sedan på med og ikke ve bir ile için yaşında się nie oraz od jest lat dan yang dengan"
)
_BORROWED = re.compile(r"\b(?:de novo|au.lait|en (?:bloc|face|route)|de la Tourette|et al)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zµ\u00c0-\u024f]")
_SAMPLE = 5_000


# Not py3langid: it takes a list of serum electrolytes for Latin, and "Hirschsprung disease" for German.
def seems_foreign(text: str) -> bool:
    """Errs towards English: a list of results with no sentence in it passes."""
    words = _WORD.findall(text[:_SAMPLE])
    other_letters = len(_OTHER_SCRIPT.findall(text[:_SAMPLE]))
    if other_letters >= 4 and other_letters > 0.3 * sum(map(len, words)):
        return True
    words = _WORD.findall(_BORROWED.sub("", text[:_SAMPLE]))
    plain = [word.lower() for word in words if not word.isupper()]
    foreign = [word for word in plain if word in FOREIGN_WORDS]
    return len(set(foreign)) >= 2 and len(foreign) > sum(word in _ENGLISH for word in plain)
