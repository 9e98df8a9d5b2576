"""From the name on a prescription to what is in it."""

import re
from functools import lru_cache

_ASIDES = re.compile(
    r"\([^)\n]{0,100}\)|\bw/.*|(?<![^\s)])\S{0,40}\d[.,]{0,3}\s*+(?:%|mg|mcg|g|ml|units?|meq)\S*"
    r"|(?<!\S)[\d.]++(?!\S)",
    re.IGNORECASE,
)
_words = re.compile(r"[a-z][a-z\d]*").findall
_FORMS = _words(
    """
    iv po pr sl im sc ec er xl xr sr cr dr odt extended immediate delayed sustained release oral liquid
    solution soln suspension susp tab tablet cap capsule powder cream ointment gel jelly lotion patch neb
    nebulizer inhaler mdi nasal spray rinse ophth ophthalmic drops injection inj infusion drip bolus topical
    chewable disintegrating replacement human regular dose taper
    """
)
_SALTS = _words(
    """
    hcl hydrochloride sodium potassium calcium sulfate tartrate succinate citrate fumarate maleate mesylate
    besylate oxalate acetate bromide propionate gluconate phosphate
    """
)
_MINERALS = _words("sodium potassium calcium magnesium ferrous zinc aluminum lithium barium")


@lru_cache(20_000)
def ingredients(drug: str) -> frozenset[str]:
    """Without dose, form, brand in brackets or salt. A mineral keeps its salt, which is the drug."""
    found = set()
    for part in re.split(r"[-/+]| and ", _ASIDES.sub(" ", drug).lower()):
        words = [word for word in _words(part) if word not in _FORMS]
        if words and words[0] not in _MINERALS:
            words[1:] = [word for word in words[1:] if word not in _SALTS]
        found.add(" ".join(words))
    return frozenset(found - {""})


def generic_name(drug: str) -> str:
    return "/".join(sorted(ingredients(drug)))
