"""Reads a CSV file of data, as people and spreadsheets save it, for `]data csv` and an exercise's `data:`."""
