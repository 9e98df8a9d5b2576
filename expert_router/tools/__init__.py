"""What an expert can look up or run."""
