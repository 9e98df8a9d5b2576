"""Knowing one patient again across files, without keeping a record number."""

import hashlib

_PSEUDONYM = "patient-"


def pseudonym(patient: str) -> str:
    """The same for any letter case and spacing. A pseudonym is its own."""
    if patient.startswith(_PSEUDONYM) and len(patient) == len(_PSEUDONYM) + 16:
        return patient
    return _PSEUDONYM + hashlib.sha256("".join(patient.casefold().split()).encode()).hexdigest()[:16]
