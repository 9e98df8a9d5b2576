"""From graded runs to a folder of lessons."""
