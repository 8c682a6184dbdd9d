"""Trials on a Dask cluster. Each Dask thread drives a worker process, so limits and isolation are as they are here."""

import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..errors import UsageError, one_line
from ..fingerprints import own_code_digest
from ..results import Status
from ..trials.base import Trial
from .messages import Reply, Request
from .server import SECONDS_BETWEEN_CHECKS
from .worker import Worker

SECONDS_TO_CONNECT = 10

_of_this_thread = threading.local()


class ClusterPool:
    """Dask moves the trials of a lost worker to another."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError("--scheduler needs Dask. Install this package with its extra: [dask].") from error
        try:
            self._client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot reach a Dask scheduler at {address}: {one_line(str(error))}") from error
        threads = sum(self._client.nthreads().values())
        self.is_empty = threads == 0
        self.size: int = threads or 2  # Workers may yet join an empty cluster, and then run side by side.

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, Reply]]:
        from distributed import KilledWorker, as_completed

        futures = {}
        for position, trial in enumerate(trials):
            request = Request.to_run(trial)
            request = replace(request, packed_trial=zlib.compress(request.packed_trial, 1))
            futures[self._client.submit(_run, request, own_code_digest(), pure=False, priority=-position)] = trial
        for future in as_completed(futures, loop=self._client.loop):
            try:
                reply = future.result()
            except KilledWorker:
                reply = Reply(Status.CRASHED, "Every Dask worker that took it was lost.")
            except Exception as error:
                reply = Reply(Status.FAILED, one_line(f"On the cluster: {type(error).__name__}: {error}"))
            yield futures.pop(future), reply
            future.release()  # Or Dask would run it again when the worker that holds its result is lost.

    def close(self) -> None:
        self._client.close()


def _run(request: Request, code: str) -> Reply:
    if code != own_code_digest():
        return Reply(Status.FAILED, "The Dask worker has another version of aif360-gansan. Install the same one.")
    workers = vars(_of_this_thread).setdefault("by_threads", {})
    worker = workers.setdefault(request.threads, Worker())
    with _closed_if_cancelled(worker) as cancelled:
        reply = worker.run(replace(request, packed_trial=zlib.decompress(request.packed_trial)))
    if cancelled.is_set():
        del workers[request.threads]
    return reply


@contextmanager
def _closed_if_cancelled(worker: Worker) -> Iterator[threading.Event]:
    """Dask cannot stop a running task, so after Ctrl-C or a kill a trial would hold its thread until the time limit."""
    from distributed import get_worker

    dask_worker, done, cancelled = get_worker(), threading.Event(), threading.Event()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]

    def watch() -> None:
        while not done.wait(SECONDS_BETWEEN_CHECKS):
            if task.state == "cancelled":
                cancelled.set()
                worker.close()
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield cancelled
    finally:
        done.set()
        watcher.join()
