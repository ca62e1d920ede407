"""Text however it was saved."""

import json


def decode(data: bytes) -> str:
    """Text that a person or a spreadsheet saved."""
    from bs4.dammit import UnicodeDammit

    encodings = [json.detect_encoding(data), "cp1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
