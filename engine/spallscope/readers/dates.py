"""When a recording was made. Times are kept as written, with no time zone."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
UNIX_EPOCH = datetime(1970, 1, 1)
# Loggers whose clock was never set write 1904 or 1970.
PLAUSIBLE_YEARS = range(1980, 2100)

_YEAR = r"(?:19|20)\d\d"
_TIME = r"(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?:\s*([ap])m\b)?"
_TIME_IN_NAME = r"(?:[-_.T 日]{1,3}(\d\d)[-_.:h时]?(\d\d)(?:[-_.:m分]?(\d\d)(?:\d{3}|\d{6})?)?(?!\d|(?i:rpm|k?hz)))?"
_DATES_IN_NAME = (
    rf"(?<!\d)({_YEAR})[-_.年](\d\d?)[-_.月](\d\d?)",
    rf"(?<!\d)({_YEAR})(\d\d)(\d\d)",
    rf"(?<!\d)(\d\d)[-_.](\d\d)[-_.]({_YEAR})",
)


def moment_in_name(name: str) -> datetime | None:
    """As in `2004.02.12.10.32.39`, `data-20130307T015746Z.mat` or `fan 2024-03-01 14h05.wav`."""
    for date in _DATES_IN_NAME:
        for pattern in (date + r"(\d\d)(\d\d)(\d\d)?(?:\d{3})?(?!\d)", date + r"(?!\d)" + _TIME_IN_NAME):
            for match in re.finditer(pattern, name):
                day = _calendar_day(*match.group(1, 2, 3), dotted="." in match[0][:3])
                hour, minute, second = (int(part or 0) for part in match.group(4, 5, 6))
                if day:
                    is_time = hour < 24 and minute < 60 and second < 60
                    return day.replace(hour=hour, minute=minute, second=second) if is_time else day
    return None


def parse_moment(text: str) -> datetime | None:
    """A date, with its time if one follows. None where day and month cannot be told apart, as in 01/02/2024."""
    text = text.casefold()
    without_time = re.sub(_TIME, " ", text)
    day = None
    if match := re.search(r"(?<!\d)(\d{1,4})([-/.年])(\d\d?)[-/.月](\d{1,4})(?!\d)", without_time):
        day = _calendar_day(*match.group(1, 3, 4), dotted=match[2] == ".")
    elif (month := re.search("|".join(MONTHS), without_time)) and len(parts := re.findall(r"\d+", without_time)) > 1:
        year, date = parts[:2] if len(parts[0]) == 4 else parts[1::-1]
        if len(year) == 2:
            year = ("19" if year >= "80" else "20") + year
        day = _calendar_day(year, str(MONTHS.index(month[0]) + 1), date, dotted=False)
    return day and day + timedelta(seconds=seconds_of_day(text) or 0)


def seconds_of_day(text: str) -> float | None:
    match = re.search(_TIME, text, re.IGNORECASE)
    if match is None:
        return None
    hour = int(match[1]) % 12 + 12 * (match[4] in "pP") if match[4] else int(match[1])
    return 3600 * hour + 60 * int(match[2]) + float((match[3] or "0").replace(",", "."))


def moment_from_unix(seconds: float) -> datetime | None:
    """None for a clock that counts from the recording's start."""
    return UNIX_EPOCH + timedelta(seconds=seconds) if 6e8 < seconds < 3e9 else None


def _calendar_day(first: str, second: str, third: str, *, dotted: bool) -> datetime | None:
    a, b, c = int(first), int(second), int(third)
    if len(first) == 4:
        year, month, day = a, b, c
    elif dotted or a > 12 or a == b:
        year, month, day = c, b, a
    elif b > 12:
        year, month, day = c, a, b
    else:
        return None
    with suppress(ValueError):
        return datetime(year, month, day) if year in PLAUSIBLE_YEARS else None
    return None
