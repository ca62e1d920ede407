"""Chambers: a Jupyter kernel for BPL, and notebooks that teach probability by running it."""
