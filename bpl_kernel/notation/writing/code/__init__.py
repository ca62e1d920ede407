"""Writes the steps of a text as a program, in BPL or in NumPy."""
