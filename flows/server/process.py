"""A Prefect server of bakeoff's own: on 127.0.0.1, behind a password, and gone with this process."""

import http.client
import os
import socket
import tempfile
from pathlib import Path

from bakeoff.flows.process.supervised import SupervisedProcess
from bakeoff.tasks.model.messages import InputError

HOST = "127.0.0.1"
LOGIN_VARIABLE = "BAKEOFF_SERVER_LOGIN"
MAX_START_SECONDS = 900
SHUTDOWN_SECONDS = 5


class Server:
    def __init__(self, kind: str, auth: str, home: Path, port: int = 0) -> None:
        """Bound here and handed over, so that nobody can take the port in between."""
        self.auth = auth
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with socket.create_server((HOST, port), backlog=128) as listener:
            self.port: int = listener.getsockname()[1]
            self.address = f"http://{HOST}:{self.port}"
            self._process = SupervisedProcess(
                "bakeoff.flows.server.main",
                [kind, str(home.absolute()), str(listener.fileno())],
                {**os.environ, LOGIN_VARIABLE: auth},
                self._log,
                [listener.fileno()],
            )
        self.is_ready = False

    @property
    def is_running(self) -> bool:
        return self._process.is_running

    def wait_until_ready(self) -> None:
        """A request waits in the socket's queue until the server takes it, however slow the machine."""
        connection = http.client.HTTPConnection(HOST, self.port, timeout=MAX_START_SECONDS)
        try:
            connection.request("GET", "/api/health")
            connection.getresponse().read()
        except (OSError, http.client.HTTPException):
            raise self.failure("did not start") from None
        finally:
            connection.close()
        self.is_ready = True

    def failure(self, what: str) -> InputError:
        self._process.stop()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines()
        causes = [line.strip() for line in lines if "Error" in line] or lines or ["it gave no reason"]
        return InputError(
            f"Prefect's server {what}: {causes[-1][:300]}. Check that its folder can be written to, "
            "or point PREFECT_HOME at a new one."
        )

    def stop(self) -> None:
        # Give the server time to store the last task runs, if there were any.
        self._process.stop(SHUTDOWN_SECONDS if self.is_ready else 0)
        self._log.close()
