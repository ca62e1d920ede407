"""Which cell is the answer, and which other cells it may use.

The `]answer` cell, `]progress`, `]submit`, `check`, `grade`, the service and Gradescope all ask here.
"""
