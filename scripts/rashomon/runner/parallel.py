"""Doing work side by side, and stopping it in good order."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Callable, TypeVar

from rashomon.runner.session import Session
from rashomon.system.process import Cancelled

T = TypeVar("T")


def side_by_side(session: Session, jobs: Sequence[Callable[[], T]], at_once: int) -> list[T]:
    """The jobs' results, in order. After a failure nothing new starts, but what is running is paid for
    and may finish. Ctrl-C and `rashomon stop` end that too."""

    def guarded(job: Callable[[], T]) -> T:
        try:
            if session.halted:
                raise Cancelled
            return job()
        except BaseException as error:
            session.halted.append(error)
            raise

    futures = []
    with ThreadPoolExecutor(max(at_once, 1)) as pool:
        waiting = list(jobs)
        while True:
            try:
                while waiting and not session.cancel.is_set():
                    futures.append(pool.submit(guarded, waiting.pop(0)))
                if not wait(futures, timeout=0.2).not_done:
                    break
                if session.run.stop_request.exists():
                    session.cancel.set()
            except KeyboardInterrupt:  # a second one lands here too, so the clean-up is never skipped
                session.cancel.set()
    if session.cancel.is_set():
        raise KeyboardInterrupt
    if any(future.exception() for future in futures):
        raise next((error for error in session.halted if not isinstance(error, Cancelled)), Cancelled())
    return [future.result() for future in futures]
