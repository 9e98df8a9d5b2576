"""The one reader of tables, for pairs, labels and cases alike."""

from expert_router.files.tables.model import Column, Row, Table, and_more, heading_key, listed
from expert_router.files.tables.reading import read_table, renamed

__all__ = ["Column", "Row", "Table", "and_more", "heading_key", "listed", "read_table", "renamed"]
