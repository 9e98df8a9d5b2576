"""The plain data that every folder shares, the protocols and the errors."""
