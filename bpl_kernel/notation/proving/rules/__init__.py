"""The rules that a line may cite. Each file ends with `RULES`, the records of its own."""
