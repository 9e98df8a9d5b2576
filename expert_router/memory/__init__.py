"""What an expert says, and what it keeps of that from stage to stage."""
