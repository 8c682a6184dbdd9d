"""Trials on this machine."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import SimpleQueue

from ..trials.base import Trial
from .messages import Reply, Request
from .worker import Worker


class LocalPool:
    """Runs up to `jobs` trials at once. Leaving the block ends those under way."""

    def __init__(self, jobs: int) -> None:
        self.size = jobs
        self._workers = [Worker() for _ in range(jobs)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, Reply]]:
        futures = {self._threads.submit(self._run_one, trial): trial for trial in trials}
        for future in as_completed(futures):
            yield futures[future], future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _run_one(self, trial: Trial) -> Reply:
        worker = self._idle.get()
        try:
            return worker.run(Request.to_run(trial))
        finally:
            self._idle.put(worker)
