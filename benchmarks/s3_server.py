"""A real S3 server on 127.0.0.1, for tests and measurements. It needs SeaweedFS's program ``weed``."""

import contextlib
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import fsspec

BUCKET, SECRET = "results", "s3cr3t-of-the-bucket"
WRITER, READER = "key-of-the-writer", "key-of-the-reader"


@contextlib.contextmanager
def s3_server(folder: Path) -> Iterator[dict[str, str]]:
    """The environment variables that reach it. It has one bucket."""
    rights = {WRITER: ["Admin", "Read", "Write", "List"], READER: ["Read", "List"]}
    users = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": SECRET}], "actions": actions}
        for key, actions in rights.items()
    ]
    (folder / "users.json").write_text(json.dumps({"identities": users}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    with contextlib.ExitStack() as sockets:
        ports = {
            name: sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }
    options = {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.config": folder / "users.json"}
    options |= {"s3": "true", "s3.port.iceberg": "0", "master.telemetry": "false", "volume.max": "50"}
    options |= {"master.volumeSizeLimitMB": "64", "master.raftHashicorp": "true", "volume.minFreeSpace": "0"}
    command = ["weed", "server", *(f"-{name}={value}" for name, value in (options | ports).items())]
    address = f"http://127.0.0.1:{ports['s3.port']}"
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, cwd=folder) as server,
    ):
        try:
            while not _is_listening(ports["s3.port"]):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            files = fsspec.filesystem("s3", key=WRITER, secret=SECRET, endpoint_url=address)
            files.mkdir(BUCKET)
            files.pipe_file(f"{BUCKET}/first", b"The first write makes the server's volumes.")
            yield {
                "AWS_ENDPOINT_URL": address,
                "AWS_ACCESS_KEY_ID": WRITER,
                "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_EC2_METADATA_DISABLED": "true",
            }
        finally:
            server.kill()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
