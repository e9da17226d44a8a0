"""The limits that a Prefect server sets on how many fits start."""

import time
from collections import deque
from collections.abc import Callable

from prefect.settings import get_current_settings

from bakeoff.flows.server.watch import FIT_TAG, LIMIT_NAME, ServerWatch, asking_once, read_limit
from bakeoff.tasks.model.messages import InputError, counted

SECONDS_BETWEEN_COUNTS = 2
CLOUD_FITS_A_MINUTE = 300
"""A fit makes three to five events, and Prefect Cloud's smallest plan allows an account 2,000 a minute."""
CLOUD_LOOKS_A_MINUTE = 130
"""Under a limit, a fit makes three more requests after the look for a free slot. That plan allows 625."""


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
    def __init__(self, watch: ServerWatch, say: Callable[[str], None]) -> None:
        self._is_cloud = get_current_settings().connected_to_cloud
        self._fits, self._looks = Pace(CLOUD_FITS_A_MINUTE), Pace(CLOUD_LOOKS_A_MINUTE)
        self._watch, self._say, self._has_waited = watch, say, False
        self._next_count = 0.0
        self._limit: int | None = None
        self._lost = 0
        """How many slots were taken and held by no fit, at the last count."""

    def allow_another(self, running: int) -> bool:
        has_slot = not self._watch.has_limit or self._has_free_slot(running)
        return has_slot and (not self._is_cloud or self._fits.allows(time.monotonic()))

    def free_lost_slots(self) -> None:
        """A server keeps the number of taken slots in its database, and by default their leases in memory.

        After a restart it has only the number, and would never lower it. A fit that starts or ends during
        a count can look like a lost slot, so two counts in a row must find one.
        """
        if self._is_cloud or time.monotonic() < self._next_count or not self._watch.has_limit:
            return
        self._next_count = time.monotonic() + SECONDS_BETWEEN_COUNTS
        with asking_once() as client:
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
        if self._is_cloud and not self._looks.allows(time.monotonic()):
            return False
        if (found := read_limit()) is None:
            self._limit, self._watch.has_limit = None, False
            return True
        if not found.limit:
            raise InputError(
                f"The Prefect server's limit on {FIT_TAG} is 0, so no fit can start. Raise it, as with "
                f"`prefect concurrency-limit create {FIT_TAG} 8`, and run again. Finished fits are kept."
            )
        self._limit = found.limit
        if max(running, found.active_slots) < found.limit:
            return True
        if not running and not self._has_waited:
            self._has_waited = True
            self._say(f"Waiting for a slot: Prefect's limit of {found.limit} on {FIT_TAG} is used up.")
        return False
