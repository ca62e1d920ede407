"""Whether each step of a chain is true, and whether it follows from the rule that it cites."""
