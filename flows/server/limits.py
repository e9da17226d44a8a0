"""The limits that a Prefect server sets on how many fits start."""

import time
from collections import deque

import httpx
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings

FIT_TAG = "bakeoff-fit"
SECONDS_BETWEEN_LOOKUPS = 5
SECONDS_AFTER_NO_ANSWER = 60
CLOUD_FITS_A_MINUTE = 300
"""A fit makes three to five events, and Prefect Cloud's smallest plan allows an account 2,000 a minute."""


class Pace:
    """At most so many starts in any minute."""

    def __init__(self, starts_a_minute: int) -> None:
        self._starts: deque[float] = deque(maxlen=starts_a_minute)

    def allows(self, now: float) -> bool:
        """Counts the start, if it allows one."""
        if len(self._starts) == self._starts.maxlen and now - self._starts[0] < 60:
            return False
        self._starts.append(now)
        return True


class ServerLimits:
    def __init__(self) -> None:
        settings = get_current_settings()
        self._pace = Pace(CLOUD_FITS_A_MINUTE) if settings.connected_to_cloud else None
        self._unlimited_until = 0.0
        self._limit: int | None = None

    def allow_another(self, running: int) -> bool:
        return self._has_free_slot(running) and (self._pace is None or self._pace.allows(time.monotonic()))

    def _has_free_slot(self, running: int) -> bool:
        """Prefect enforces the tag's limit by itself. But a task that waits for a slot sleeps for up to ten
        seconds at a time and cannot be cancelled, so none is submitted while the slots are taken.
        """
        if time.monotonic() < self._unlimited_until:
            return True
        if self._limit is not None and 0 < self._limit <= running:
            return False
        try:
            with get_client(sync_client=True) as client:
                found = client.read_global_concurrency_limit_by_name(f"tag:{FIT_TAG}")
        except (ObjectNotFound, httpx.HTTPError) as error:
            pause = SECONDS_BETWEEN_LOOKUPS if isinstance(error, ObjectNotFound) else SECONDS_AFTER_NO_ANSWER
            self._limit, self._unlimited_until = None, time.monotonic() + pause
            return True
        self._limit = found.limit if found.active else None
        return not found.active or max(running, found.active_slots) < found.limit
