"""What an exercise is, one file for each kind, the checker and its feedback."""
