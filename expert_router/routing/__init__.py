"""Routers: who is consulted at each stage."""
