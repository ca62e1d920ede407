"""From text to a typed tree: macros, tokens, brackets and scripts, evidence about names, then meaning."""
