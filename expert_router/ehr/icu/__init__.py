"""The first 48 hours in intensive care: stays as cases, their router, and the models that need no key."""
