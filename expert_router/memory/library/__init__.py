"""Documents and solved cases to look things up in."""
