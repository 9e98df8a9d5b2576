"""What experts have learnt from graded runs."""
