"""The class's rules, and what they mean for one student at one time."""

import math
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from difflib import get_close_matches
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil.tz import tzlocal
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.dates import deadline_from

MAX_ATTEMPTS = 500


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    due: datetime | None = None
    timezone: str = ""
    grace_minutes: float = Field(0, ge=0, le=1e6)
    late_percent_per_day: float = Field(0, ge=0, le=100)
    late_percent_limit: float = Field(100, ge=0, le=100)
    personal: bool = False
    group_work: bool | None = None
    attempts: int = Field(0, ge=0)
    counts: Literal["last", "best"] = "last"
    hidden_results: Literal["after_due", "always", "never"] = "after_due"

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else tzlocal()

    @property
    def cap(self) -> int:
        return self.attempts or MAX_ATTEMPTS

    def late_share(self, days: int) -> float:
        return min(days * self.late_percent_per_day, self.late_percent_limit) / 100

    def local(self, when: datetime | float) -> str:
        here = datetime.fromtimestamp(when.timestamp() if isinstance(when, datetime) else when, self.zone)
        return f"{here:%a} {here.day} {here:%b %Y, %H:%M %Z}"


def read_rules(text: str, file: str) -> Rules:
    def refuse(name: str, problem: object) -> CourseError:
        lines = enumerate(text.split("\n"), start=1)
        line = next((f", line {n}" for n, line in lines if line.lstrip(' \t["').startswith(name)), "")
        return CourseError(f"{file}{line}: {name}: {problem}")

    try:
        return rules_from(tomllib.loads(text), refuse)
    except (ValueError, RecursionError) as error:
        raise CourseError(f'{file}: {error}; write each rule like counts = "last"') from None


def rules_from(
    settings: Mapping[str, object], refuse: Callable[[str, object], CourseError], others: tuple[str, ...] = ()
) -> Rules:
    """`refuse` makes the error for a key and its problem. The `others` are keys that are not rules."""
    due = settings.get("due")
    try:
        rules = Rules.model_validate({k: v for k, v in settings.items() if k not in ("due", *others)})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        known = [*Rules.model_fields, *others]
        near = "".join(f" Did you mean {other}?" for other in get_close_matches(name, known, 1))
        raise refuse(
            name, first["msg"] if name in Rules.model_fields else f"there is no such rule.{near}"
        ) from None
    try:
        zone = rules.zone
    except (ValueError, KeyError, OSError):
        raise refuse(
            "timezone", f"there is no zone {rules.timezone!r}; write it like Europe/London"
        ) from None
    try:
        return rules.model_copy(update={"due": None if due is None else deadline_from(str(due), zone)})
    except ValueError as error:
        raise refuse("due", error) from None


@dataclass(frozen=True)
class Terms:
    """What applies to one student. `submitted` is from dates.csv, for work that came with no time."""

    rules: Rules
    extension: datetime | None = None
    submitted: datetime | None = None

    @property
    def due(self) -> datetime | None:
        """An extension never brings the date forward."""
        return max(filter(None, (self.rules.due, self.extension)), key=datetime.timestamp, default=None)

    def days_late(self, when: datetime) -> int:
        """Each day ends at the same time on the class's clocks, though they may have changed since."""
        if self.due is None:
            return 0
        due = self.due.astimezone(self.rules.zone)
        sent = math.floor(when.timestamp()) - 60 * self.rules.grace_minutes
        days = max(0, math.floor((sent - due.timestamp()) / 86400))
        while sent > (due + timedelta(days=days) if days else due).timestamp():
            days += 1
        return days

    def shows_hidden(self, now: datetime, released: bool = False) -> bool:
        """Whether the student sees the results of the hidden checks."""
        shown = self.rules.hidden_results
        is_over = self.days_late(now) > 0 if self.due else released
        return shown == "always" or (shown == "after_due" and is_over)
