"""When a deployed benchmark runs."""

import asyncio
import zoneinfo
from datetime import UTC, datetime, timedelta

import tzlocal
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule

from bakeoff.tasks.config.options import period
from bakeoff.tasks.model.messages import InputError, suggest

Timetable = CronSchedule | IntervalSchedule


def timetable(cron: str | None, every: str | None, timezone: str | None) -> Timetable | None:
    zone = _zone(timezone)
    if every is not None:
        # Counted from a fixed Monday midnight, so that a restart does not shift the times.
        anchor = datetime(2024, 1, 1, tzinfo=zoneinfo.ZoneInfo(zone))
        return IntervalSchedule(interval=_interval(every), anchor_date=anchor, timezone=zone)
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


def _interval(text: str) -> timedelta:
    try:
        return period(text)
    except ValueError as error:
        raise InputError(f"--every: {error}.") from None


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
