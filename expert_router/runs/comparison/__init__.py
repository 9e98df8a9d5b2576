"""Runs over the same cases, side by side."""
