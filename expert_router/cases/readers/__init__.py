"""A reader for each form that users keep their cases in."""
