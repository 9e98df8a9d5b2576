"""Databases in the format of MIMIC-IV: their tables, one patient at one time, and admissions as cases."""
