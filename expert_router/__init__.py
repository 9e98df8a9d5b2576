"""Sparse multi-stage expert routing for research on diagnostic reasoning. Not a medical device."""
