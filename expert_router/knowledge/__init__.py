"""Ontologies, recognition of concepts in text, disease ranking and the text encoder."""
