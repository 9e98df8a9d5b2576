"""The public data sets, each cut into stages."""
