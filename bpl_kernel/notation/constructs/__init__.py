"""One record for each function and each distribution: its spellings, its words and its meaning."""
