"""Ranking diseases by the evidence, without a model."""
