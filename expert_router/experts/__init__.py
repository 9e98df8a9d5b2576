"""The specialists: their profiles, the two kinds that ship, and their prompts."""
