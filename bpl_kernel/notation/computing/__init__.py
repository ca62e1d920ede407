"""Turns statements into steps that can be worked out with supplied values, or written as code."""
