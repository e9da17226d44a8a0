"""A run of 1,000 quick fits with its store in a bucket, as a ratio to the same run on disk.

    python -m benchmarks.bucket

The S3 server shares this machine's cores. Exits 1 if the ratio misses its target.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.s3_server import BUCKET, s3_server

TARGET, ROUNDS = 1.3, 3
RUN = ["compare", "sklearn:wine", "--learners", "naive_bayes,tree", "--splits", "500", "--json"]


def seconds(store: str, environment: dict[str, str]) -> float:
    started, command = time.perf_counter(), [sys.executable, "-m", "bakeoff", *RUN, "--store", store]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, s3_server(Path(folder)) as environment:
        pairs = [
            [seconds(f"{place}/store{number}", environment) for place in (folder, f"s3://{BUCKET}")]
            for number in range(ROUNDS)
        ]
    on_disk, in_bucket = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"On disk {on_disk:.1f} s, in a bucket {in_bucket:.1f} s: {in_bucket / on_disk:.2f} x (target "
        f"{TARGET})"
    )
    return int(in_bucket / on_disk > TARGET)


if __name__ == "__main__":
    sys.exit(main())
