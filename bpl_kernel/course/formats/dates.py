"""Dates as people write them. One that could mean two days is refused."""

import re
import warnings
from datetime import datetime, tzinfo

from dateutil import parser


def moment(text: str, zone: tzinfo | None) -> datetime:
    """A date with no time means the end of that day, and one with no offset is in `zone`, or else local."""
    year_first = re.match(r"\s*\d{4}[-/.]\d", text)
    # dateutil reads UTC+1 as POSIX does, an hour behind; people mean an hour ahead.
    cleaned = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)
    readings = set()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            for day_first in (False,) if year_first else (False, True):
                # Two different defaults show up any part of the date that was left out.
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2)):
                    readings.add(parser.parse(cleaned, dayfirst=day_first, default=default))
    except (ValueError, OverflowError, Warning):
        readings.clear()
    if len(readings) != 1:
        problem = "is incomplete, or could mean two different days" if readings else "is not a date"
        raise ValueError(f"{text!r} {problem}; write it like 2027-01-31 23:59")
    (found,) = readings
    if not re.search(r"\d:\d|\d\s*[ap]\.?m|\dh\d|\dT\d", text, re.IGNORECASE):
        found = found.replace(hour=23, minute=59, second=59)
    return found if found.tzinfo else found.replace(tzinfo=zone) if zone else found.astimezone()
