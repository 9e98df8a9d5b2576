"""Fitting the router to a user's own graded runs, with no model call."""
