"""Many arms on several sets of cases, from one file to the tables for a paper."""
