"""Numbers, arrays and their arithmetic. Nothing here knows about formulas."""
