"""Whether an answer means the same as a key; and if not, why not."""
