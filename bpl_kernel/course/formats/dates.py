"""Dates as people write them. One that could mean two days is refused."""

import re
import warnings
from datetime import datetime, tzinfo

from dateutil import parser

# Moodle writes dates in its user's language: German, French, Spanish, Italian, Portuguese or Dutch.
_MONTHS = {
    "January": "januar janvier enero gennaio janeiro januari jänner",
    "February": "februar février febrero febbraio fevereiro februari",
    "March": "märz mars marzo março maart",
    "April": "april avril abril aprile",
    "May": "mai mayo maggio maio mei",
    "June": "juni juin junio giugno junho",
    "July": "juli juillet julio luglio julho",
    "August": "august août agosto augustus",
    "September": "september septembre septiembre settembre setembro",
    "October": "oktober octobre octubre ottobre outubro",
    "November": "november novembre noviembre novembro",
    "December": "dezember décembre diciembre dicembre dezembro december",
}
_ENGLISH = {word: month for month, words in _MONTHS.items() for word in words.split()}
_SPELLED = re.compile(
    r"\D*(\d{1,2})(?:\.|er)? (?:de )?(\w+) (?:de )?(\d{4})(?:,? (?:um |à |a las |às )?(.*))?"
)
_TIME = re.compile(r"\d:\d|\d\s*[ap]\.?m|\dh\d|\dT\d", re.IGNORECASE)
_SECONDS = re.compile(r"(?<![+-])\d\d?:\d\d:\d\d|T\d{6}")


def deadline_from(text: str, zone: tzinfo) -> datetime:
    """As `moment`, but a time with no seconds lasts to the end of its minute."""
    found = moment(text, zone)
    is_minute = _TIME.search(text) and not _SECONDS.search(text)
    return found.replace(second=59, microsecond=999_999) if is_minute else found.replace(microsecond=0)


def start_from(text: str, zone: tzinfo) -> datetime:
    """As `moment`, but a date with no time means the start of that day."""
    found = moment(text, zone)
    return found if _TIME.search(text) else found.replace(hour=0, minute=0, second=0)


def moment(text: str, zone: tzinfo) -> datetime:
    """A date with no time means the end of that day, and one with no offset is in `zone`."""
    cleaned = " ".join(text.split())
    if (spelled := _SPELLED.fullmatch(cleaned)) and (month := _ENGLISH.get(spelled[2].lower())):
        cleaned = f"{spelled[1]} {month} {spelled[3]} {(spelled[4] or '').removesuffix(' Uhr')}"
    year_first = re.match(r"\s*\d{4}[-/.]\d", text)
    # dateutil reads UTC+1 as POSIX does, an hour behind; people mean an hour ahead.
    cleaned = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", cleaned)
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
    if not 1970 < found.year < 9000:
        raise ValueError(f"{text!r} has the year {found.year}; write it like 2027-01-31 23:59")
    if not _TIME.search(text):
        found = found.replace(hour=23, minute=59, second=59)
    return found if found.tzinfo else found.replace(tzinfo=zone)
