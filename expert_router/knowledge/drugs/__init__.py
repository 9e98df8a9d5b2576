"""From the name on a prescription to what is in it."""

from expert_router.knowledge.drugs.reading import generic_name, ingredients, written_name

__all__ = ["generic_name", "ingredients", "written_name"]
