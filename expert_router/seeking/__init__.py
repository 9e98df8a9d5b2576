"""Evidence that must be asked for: its sources, the matching of requests, and what is worth asking."""
