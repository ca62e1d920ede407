"""Whether each line of a proof follows from the rule that it cites."""
