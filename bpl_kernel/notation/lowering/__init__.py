"""From the typed tree to the few constructs that have to be worked out."""
