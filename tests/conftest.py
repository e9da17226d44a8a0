import fcntl
import gc
import json
import os
import tempfile
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import settings

from bakeoff.flows.server.process import Server
from bakeoff.flows.server.quiet import import_prefect

pytest.register_assert_rewrite("tests.mixes.rules")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# No test may reach, or write to, the Prefect of whoever runs them.
for name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[name]
_HOME = tempfile.TemporaryDirectory()
os.environ.update(PREFECT_HOME=_HOME.name, DO_NOT_TRACK="1", no_proxy="127.0.0.1")


@pytest.fixture(scope="session")
def server(tmp_path_factory, worker_id):
    """The settings that reach one real Prefect server, which the first test process to need it starts."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "prefect"
    folder.mkdir(exist_ok=True)
    address, own = folder / "address.json", None
    with (folder / "users").open("a") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        with FileLock(folder / "starting"):
            if not address.exists():
                own = Server("lasting", "test:test", folder)
                own.wait_until_ready()
                address.write_text(json.dumps(f"{own.address}/api"))
        yield {"PREFECT_API_URL": json.loads(address.read_text()), "PREFECT_API_AUTH_STRING": "test:test"}
        if own is not None:
            fcntl.flock(users, fcntl.LOCK_EX)
            address.unlink()
            own.stop()


@pytest.fixture
def prefect(server, tmp_path, monkeypatch):
    """A client of that server, which Python calls and commands use too, in a folder of the test's own."""
    import_prefect()
    from prefect import get_client
    from prefect.settings import temporary_settings

    monkeypatch.chdir(tmp_path)
    for name, value in server.items():
        monkeypatch.setenv(name, value)
    reach = {"api.url": server["PREFECT_API_URL"], "api.auth_string": server["PREFECT_API_AUTH_STRING"]}
    with temporary_settings(reach), get_client(sync_client=True) as client:
        yield client


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """A server for the tests that change its limits or open its UI."""
    import_prefect()
    from prefect.client.orchestration import SyncPrefectClient

    home = tmp_path_factory.mktemp("own-prefect")
    own = Server("lasting", "test:test", home)
    own.wait_until_ready()
    env = {"PREFECT_API_URL": f"{own.address}/api", "PREFECT_API_AUTH_STRING": own.auth}
    with SyncPrefectClient(env["PREFECT_API_URL"], auth_string=own.auth) as client:
        yield SimpleNamespace(address=own.address, env=env, client=client, home=home)
    own.stop()


def pytest_addoption(parser):
    parser.addoption("--mixes", type=int, default=20, help="how many mixes of options to draw")


def pytest_collection_finish():
    """Collecting garbage among all that the tests import takes half a second each time."""
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    """Workers share a fork server only while the environment stays the same."""
    os.environ["PYTEST_CURRENT_TEST"] = "a test"
