"""Chambers on disk: building, verifying, collecting, grading, reports, LMS formats and the hand-in service."""
