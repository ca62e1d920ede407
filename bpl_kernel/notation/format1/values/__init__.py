"""The value of a formula in a probability space."""
