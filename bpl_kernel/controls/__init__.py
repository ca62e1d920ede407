"""A lab's controls, apart from its picture. Marking reads these, so nothing here imports matplotlib."""
