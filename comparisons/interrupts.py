"""Ctrl-C that reaches the harness."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Interrupted(BaseException):
    """Not a KeyboardInterrupt, so that code which catches those lets it pass."""


@contextmanager
def insistent_ctrl_c() -> Iterator[None]:
    """Make Ctrl-C leave the block with a KeyboardInterrupt, whatever is running inside.

    scikit-learn's networks take it as a request to stop training and carry on. The comparison would
    then continue, and record the figures of a half-trained attacker.
    """

    def interrupt(*_: object) -> None:
        raise _Interrupted

    is_ours_to_handle = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_ours_to_handle or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except _Interrupted:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
