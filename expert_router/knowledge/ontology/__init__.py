"""The names of diseases and findings, and whether two are the same diagnosis."""
