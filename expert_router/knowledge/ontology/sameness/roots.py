"""The root that a word shares with its adjective, and whether a word by itself names an illness."""

import re
from functools import lru_cache

from expert_router.text.words import stem, word_key

_ILLNESS = re.compile(
    r"""(?:itis|oma|osis|iasis|pathy|emia|plasia|trophy|algia|penia|plegia|ism|rrhag|rrhea|cel|lysis)$
    |^(?:diseas|disorder|syndrom|deficiency|infection|infestation|fractur|injury|poisoning|toxicity|overdos
    |intoxication|tumor|neoplasm|cancer|malignancy|cyst|ulcer|abscess|failur|eruption|reaction|tear|ruptur
    |avulsion
    |strain|sprain|dislocation|hernia|obstruction|blockag|insufficiency|malformation|anomaly|palsy|defect
    |infarct|infarction|withdrawal|bite|burn|allergy|nevus|lesion|perforation|dissection|fistula|relaps)$""",
    re.VERBOSE,
)
_INFLAMED = re.compile(r"iti[sc]$")
# A stemmer would make each of these the organ that it is named after.
_OF_AN_ORGAN = re.compile(
    r"(?:metri|nephr|arthr|spondyl|neur|dermat|scler|aden|diverticul|embol)(?:osis|ism|oma)$"
)
_ADJECTIVES = """
    larynx laryngeal, pharynx pharyngeal, nasopharynx nasopharyngeal, oropharynx oropharyngeal
    meninges meningeal, spine spinal, brain cerebral intracranial intracerebral, thorax thoracic chest
    bone osseous bony, appendix appendiceal, tongue lingual, mouth oral, breast mammary, node nodal
    femur femoral, mandible mandibular, maxilla maxillary, axilla axillary, bile biliary, anus anal
    peritoneum peritoneal, mesentery mesenteric, fungus fungal, virus viral, bacteria bacterial
    infection infectious infective infected infestation, tuberculosis tuberculous tubercular tb
    cancer carcinoma malignancy, bleeding hemorrhage hemorrhagic bleed, stone calculus
    poisoning toxic toxicity intoxication overdose, tear rupture ruptured torn avulsion
    embolism embolus embolic, obstruction blockage, herpes herpetic
    ileum ileal, cecum cecal, retroperitoneum retroperitoneal, diabetes diabetic
    abscess abscesses, ameba amebic
"""
_GROUPS = [[word_key(word) for word in group.split()] for group in re.split(r"[,\n]", _ADJECTIVES)]
_ALIKE = {key: group[0] for group in _GROUPS for key in group}


def names_an_illness(key: str) -> bool:
    return _ILLNESS.search(key) is not None


@lru_cache(maxsize=200_000)
def root(key: str) -> str:
    """The same for "trachea" and "tracheal", but not for "tracheitis"."""
    key = _ALIKE.get(key, key)
    if _INFLAMED.search(key):
        return f"{key[:-1]}s"
    return key if _OF_AN_ORGAN.search(key) else stem(key)
