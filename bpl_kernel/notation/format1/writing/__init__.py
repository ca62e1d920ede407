"""From the tree to LaTeX, to words and to BPL."""
