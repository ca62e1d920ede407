"""The files that Chambers reads and writes."""
