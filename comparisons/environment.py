"""The software and hardware behind a run's figures."""

import os
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

PACKAGES = (
    "aif360-gansan", "aif360", "BlackBoxAuditing", "fairlearn", "numpy", "pandas", "scikit-learn", "scipy", "torch",
)  # fmt: skip


def describe_environment() -> dict[str, Any]:
    """Versions, hardware, and the size of each thread pool loaded so far."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads: dict[str, int] = {}
    for pool in threadpool_info():
        threads[pool["user_api"]] = max(pool["num_threads"], threads.get(pool["user_api"], 0))
    return {
        "versions": {"python": platform.python_version(), **{name: _version(name) for name in PACKAGES}},
        "hardware": {"system": platform.platform(), "processor": _processor(), "cores": usable},
        "threads": dict(sorted(threads.items())),
    }


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _processor() -> str:
    # On Linux `platform` knows only the architecture.
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.is_file() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return models[0] if models else platform.processor() or platform.machine()
