"""When a deployed benchmark runs."""

import asyncio
import re
import zoneinfo
from datetime import UTC, datetime, timedelta

import tzlocal
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule

from bakeoff.tasks.model.errors import InputError, suggest

Timetable = CronSchedule | IntervalSchedule

_UNITS = {
    "seconds": ("s", "sec", "secs", "second"),
    "minutes": ("m", "min", "mins", "minute"),
    "hours": ("h", "hr", "hrs", "hour"),
    "days": ("d", "day"),
    "weeks": ("w", "week"),
}
SHORTEST, LONGEST = timedelta(seconds=1), timedelta(days=100)
"""Prefect plans runs no further ahead than the longest."""


def timetable(cron: str | None, every: str | None, timezone: str | None) -> Timetable | None:
    zone = _zone(timezone)
    if every is not None:
        # Counted from a fixed Monday midnight, so that a restart does not shift the times.
        anchor = datetime(2024, 1, 1, tzinfo=zoneinfo.ZoneInfo(zone))
        return IntervalSchedule(interval=period(every), anchor_date=anchor, timezone=zone)
    if cron is None:
        return None
    try:
        table = CronSchedule(cron=cron.strip(), timezone=zone)
        next_times(table)[0]
    except (ValueError, IndexError):
        raise InputError(
            f'--cron: "{cron}" names no time. Give minute, hour, day, month and weekday, as in "0 2 * * *".'
        ) from None
    return table


def period(text: str) -> timedelta:
    """
    >>> period("1h 30m")
    datetime.timedelta(seconds=5400)
    """
    units = {word: unit for unit, words in _UNITS.items() for word in (unit, *words)}
    part = r"\s*(\d{1,7}(?:\.\d+)?)\s*([a-z]+)\s*"
    parts = re.findall(part, text.lower())
    if re.fullmatch(f"(?:{part})+", text.lower()) and all(word in units for _, word in parts):
        total = sum((timedelta(**{units[word]: float(count)}) for count, word in parts), timedelta())
        if SHORTEST <= total <= LONGEST:
            return total
    raise InputError(
        f'--every: "{text}" is no period from 1s to {LONGEST.days}d. Write it like 30m, 6h or 1d.'
    )


def next_times(table: Timetable, count: int = 3) -> list[datetime]:
    from prefect.server.schemas import schedules

    as_server_sees_it = getattr(schedules, type(table).__name__).model_validate(table.model_dump())
    times = asyncio.run(as_server_sees_it.get_dates(count, start=datetime.now(UTC)))
    return [time.astimezone(zoneinfo.ZoneInfo(table.timezone or "UTC")) for time in times]


def _zone(name: str | None) -> str:
    if name is None:
        return tzlocal.get_localzone_name() or "UTC"
    zones = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
    if name.lower() not in zones:
        raise InputError(f'--timezone: there is no zone "{name}". {suggest(name, sorted(zones.values()))}')
    return zones[name.lower()]
