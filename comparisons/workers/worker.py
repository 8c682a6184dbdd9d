"""The harness's end of a worker process."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

from .messages import Reply, Request
from .server import death_notice, kill_tree

THREAD_VARIABLES = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)  # fmt: skip


class Worker:
    """Runs one request at a time. Its process starts on first use, and again if it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, request: Request) -> Reply:
        with self._lock:
            if self._closed:
                raise RuntimeError("The worker has been closed.")
            if self._process is None or self._process.poll() is not None:
                self._process = _start(request.threads)
            process = self._process
        assert process.stdin is not None and process.stdout is not None  # noqa: PT018 - for the type checker
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return death_notice(_stop(process))

    def close(self) -> None:
        """End the process and its trial at once. Any thread may call this."""
        with self._lock:
            self._closed = True
            if self._process is not None:
                _stop(self._process)


def _start(threads: int) -> "subprocess.Popen[bytes]":
    home = str(Path(__file__).parents[2])
    search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home]))
    return subprocess.Popen(
        [sys.executable, "-m", __package__, str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **dict.fromkeys(THREAD_VARIABLES, str(threads)), "PYTHONPATH": search_path},
        # Out of reach of Ctrl-C, which scikit-learn's networks take as a request to stop training and carry on.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _stop(process: "subprocess.Popen[bytes]") -> int:
    if process.returncode is None:
        kill_tree(process.pid)
        if sys.platform != "win32":  # A trial whose server has died is no longer in its tree.
            with contextlib.suppress(OSError):
                os.killpg(process.pid, 9)
    code = process.wait()
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            if pipe is not None:
                pipe.close()
    return code
