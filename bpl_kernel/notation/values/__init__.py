"""The one evaluator: the value of a lowered formula in a world."""
