"""The high-water mark of this process's resident memory."""

import contextlib
import ctypes
import gc
import sys
from pathlib import Path

import psutil


class PeakMemory:
    """Measures from the moment it is made."""

    def __init__(self) -> None:
        gc.collect()
        if sys.platform == "linux":
            # Freed memory that the allocator kept could be used again unseen.
            with contextlib.suppress(AttributeError):
                ctypes.CDLL(None).malloc_trim(0)
            with contextlib.suppress(OSError):
                Path("/proc/self/clear_refs").write_text("5")  # Starts the mark afresh.
        self._resident = psutil.Process().memory_info().rss

    def rise_mb(self) -> float:
        return max(_peak_bytes() - self._resident, 0) / 1e6


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # `getrusage` does not see the fresh start.
        return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
