"""Loads real data for the lessons: from installed packages, or from a user's own files."""

from .columns import column
from .examples import DataError, Examples
from .folders import cifar, flo, idx
from .packaged import all_digits, digits, photos, stereo

__all__ = [
    "DataError",
    "Examples",
    "all_digits",
    "cifar",
    "column",
    "digits",
    "flo",
    "idx",
    "photos",
    "stereo",
]
