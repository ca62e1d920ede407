"""From one student's work to a mark for each exercise."""
