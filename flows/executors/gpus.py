"""The GPUs that this process may use."""

import os
import subprocess
from collections.abc import Mapping
from itertools import takewhile

VARIABLE = "CUDA_VISIBLE_DEVICES"
NO_GPU = (
    f"A learner has `gpu: true`, but no GPU is visible. Check that nvidia-smi lists one and that {VARIABLE} "
    "does not hide it, or leave `gpu` out."
)


def visible_gpus(environment: Mapping[str, str] = os.environ) -> list[str]:
    """Each as ``VARIABLE`` would name it. As for CUDA, the list ends at an entry such as -1."""
    if VARIABLE in environment:
        named = (name.strip() for name in environment[VARIABLE].split(","))
        return list(takewhile(lambda name: name.isdigit() or name.startswith(("GPU-", "MIG-")), named))
    try:
        command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    except (OSError, subprocess.CalledProcessError):
        return []
