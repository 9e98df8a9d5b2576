"""From clinical text to the findings, diseases and genes that it states."""
