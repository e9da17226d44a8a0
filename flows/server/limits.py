"""The limits that a Prefect server sets on how many fits start."""

import contextlib
import time
from collections import deque
from collections.abc import Callable

import httpx
from prefect import get_client
from prefect.client.schemas.responses import GlobalConcurrencyLimitResponse
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings

from bakeoff.tasks.model.messages import InputError, counted

FIT_TAG = "bakeoff-fit"
LIMIT_NAME = f"tag:{FIT_TAG}"
SECONDS_BETWEEN_COUNTS = 2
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
    def __init__(self, say: Callable[[str], None]) -> None:
        self._is_cloud = get_current_settings().connected_to_cloud
        self._pace = Pace(CLOUD_FITS_A_MINUTE) if self._is_cloud else None
        self._say, self._has_waited = say, False
        self._unlimited_until = self._next_count = 0.0
        self._limit: int | None = None
        self._lost = 0
        """How many slots were taken and held by no fit, at the last count."""

    def allow_another(self, running: int) -> bool:
        return self._has_free_slot(running) and (self._pace is None or self._pace.allows(time.monotonic()))

    def free_lost_slots(self) -> None:
        """A server keeps the number of taken slots in its database, and by default their leases in memory.

        After a restart it has only the number, and would never lower it. A fit that starts or ends during
        a count can look like a lost slot, so two counts in a row must find one.
        """
        if self._is_cloud or time.monotonic() < self._next_count or self._read_limit() is None:
            return
        self._next_count = time.monotonic() + SECONDS_BETWEEN_COUNTS
        with contextlib.suppress(ObjectNotFound, httpx.HTTPError), get_client(sync_client=True) as client:
            holders = set(client.read_concurrency_limit_by_tag(FIT_TAG).active_slots)
            taken = client.read_global_concurrency_limit_by_name(LIMIT_NAME).active_slots
            holders.update(client.read_concurrency_limit_by_tag(FIT_TAG).active_slots)
            before, self._lost = self._lost, taken - len(holders)
            if (lost := min(before, self._lost)) > 0:
                self._lost = 0
                client.release_concurrency_slots([LIMIT_NAME], lost, SECONDS_BETWEEN_COUNTS)
                self._say(f"Freed {counted(lost, 'slot')} of Prefect's limit on {FIT_TAG} that no fit held.")

    def _has_free_slot(self, running: int) -> bool:
        """Prefect enforces the tag's limit by itself. But a task that waits for a slot sleeps for up to ten
        seconds at a time and cannot be cancelled, so none is submitted while the slots are taken.
        """
        if self._limit is not None and self._limit <= running:
            return False
        if (found := self._read_limit()) is None or max(running, found.active_slots) < found.limit:
            return True
        if not running and not self._has_waited:
            self._has_waited = True
            self._say(f"Waiting for a slot: Prefect's limit of {found.limit} on {FIT_TAG} is used up.")
        return False

    def _read_limit(self) -> GlobalConcurrencyLimitResponse | None:
        """None if no limit is in force, or if the server does not answer."""
        if time.monotonic() < self._unlimited_until:
            return None
        self._limit, pause = None, SECONDS_BETWEEN_LOOKUPS
        try:
            with get_client(sync_client=True) as client:
                found = client.read_global_concurrency_limit_by_name(LIMIT_NAME)
        except (ObjectNotFound, httpx.HTTPError) as error:
            pause = SECONDS_BETWEEN_LOOKUPS if isinstance(error, ObjectNotFound) else SECONDS_AFTER_NO_ANSWER
            found = None
        if found is None or not found.active:
            self._unlimited_until = time.monotonic() + pause
            return None
        if not found.limit:
            raise InputError(
                f"The Prefect server's limit on {FIT_TAG} is 0, so no fit can start. Raise it, as with "
                f"`prefect concurrency-limit create {FIT_TAG} 8`, and run again. Finished fits are kept."
            )
        self._limit = found.limit
        return found
