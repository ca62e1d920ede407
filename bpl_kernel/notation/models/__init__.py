"""Seeded worlds that obey what is given and nothing more, in which formulas are compared."""
