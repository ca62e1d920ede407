"""Chambers on disk: building, verifying, grading, reports, LMS formats and the hand-in service."""
