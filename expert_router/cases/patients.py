"""Knowing one patient again across files, without keeping a record number."""

import hashlib

from expert_router.cases.references import is_meaningless

_PSEUDONYM = "patient-"


def pseudonym(patient: str) -> str:
    """The same for any letter case and spacing, and after a spreadsheet drops leading zeros.

    It is a plain hash, so that files agree. Someone who can guess a number can therefore confirm it.
    """
    if patient.startswith(_PSEUDONYM) and len(patient) == len(_PSEUDONYM) + 16:
        return patient
    plain = "".join(patient.casefold().split()).lstrip("0")
    return _PSEUDONYM + hashlib.sha256(plain.encode()).hexdigest()[:16]


def names_a_patient(cell: str) -> bool:
    """Otherwise everybody whose number is "unknown" would be one patient."""
    if any(map(str.isdigit, cell)):
        return bool(cell.strip("0 .-"))
    return (len(cell) == 1 and cell.isalpha()) or not is_meaningless(cell)
