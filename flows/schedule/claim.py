"""Only one process may keep a schedule on a Prefect server. It says so in a variable that it renews.

Prefect's concurrency leases would not do: by default a server forgets them on a restart, with the slot taken.
"""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import VariableCreate
from prefect.client.schemas.objects import Variable
from prefect.exceptions import ObjectAlreadyExists

from bakeoff.tasks.model.messages import InputError

MAX_SILENCE = timedelta(seconds=90)
"""A claim that was not renewed for this long belongs to a process that was killed."""


@dataclass(frozen=True)
class Claim:
    id: UUID
    name: str
    owner: str

    def renew(self) -> bool:
        """False if another process has taken the schedule over."""
        value = {"schedule": self.name, "owner": self.owner, "renewed": datetime.now(UTC).isoformat()}
        with get_client(sync_client=True) as client:
            return _change(client, "PATCH", self.id, {"value": value})


@contextlib.contextmanager
def claimed(name: str, owner: str) -> Iterator[Claim]:
    """The caller makes sure that no other live process is the same ``owner``."""
    with get_client(sync_client=True) as client:
        earlier = client.read_variable_by_name(_variable_name(name))
        if earlier is not None and (_owner_of(earlier) == owner or _has_expired(client, earlier)):
            _change(client, "DELETE", earlier.id)
        try:
            value = {"schedule": name, "owner": owner}
            variable = client.create_variable(VariableCreate(name=_variable_name(name), value=value))
        except ObjectAlreadyExists:
            raise _refusal(name) from None
    try:
        yield Claim(variable.id, name, owner)
    finally:
        with contextlib.suppress(httpx.HTTPError, RuntimeError), get_client(sync_client=True) as client:
            _change(client, "DELETE", variable.id)


def check_unclaimed(name: str) -> None:
    with get_client(sync_client=True) as client:
        variable = client.read_variable_by_name(_variable_name(name))
        if variable is not None and not _has_expired(client, variable):
            raise _refusal(name)


def _refusal(name: str) -> InputError:
    return InputError(
        f'"{name}" is already on a schedule on this Prefect server. Stop that one first, or give this one '
        f"another --name. If it was killed, try again in {MAX_SILENCE.seconds} seconds."
    )


def _variable_name(name: str) -> str:
    return f"bakeoff_schedule_{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def _owner_of(variable: Variable) -> object:
    return variable.value.get("owner") if isinstance(variable.value, dict) else None


def _has_expired(client: SyncPrefectClient, variable: Variable) -> bool:
    # By the server's clock, since this machine's may differ.
    date = client.hello().headers.get("date")
    now = parsedate_to_datetime(date) if date else datetime.now(UTC)
    return variable.updated is None or now - variable.updated > MAX_SILENCE


def _change(client: SyncPrefectClient, method: str, variable: UUID, content: object = None) -> bool:
    """By id and not by name, so that another's newer claim is never touched. False if it is gone."""
    try:
        client.request(method, "/variables/{id}", path_params={"id": variable}, json=content)  # type: ignore[arg-type]
    except httpx.HTTPStatusError as error:
        if error.response.status_code != httpx.codes.NOT_FOUND:
            raise
        return False
    return True
