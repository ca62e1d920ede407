"""A typed tree written out again: as LaTeX, in words, and as code."""
