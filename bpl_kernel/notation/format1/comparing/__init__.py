"""Whether two formulas mean the same, and if not, why not."""
