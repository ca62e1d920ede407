"""Marking a whole class: collecting the work, the rules, the batch and its reports."""
