"""Computing behind a page, so that the page never waits. Work that must outlast the page is a job instead."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import CancelledError, Future
from functools import lru_cache
from typing import Generic, TypeVar

import streamlit as st

from wsui.errors import InputError
from wsui.progress import Progress

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

PAUSE_SECONDS = 2.0
"""Work that no page has asked for in this long pauses, so that it slows no other page."""
QUIT_SECONDS = 120.0
_POLL_SECONDS = 0.7


class Worker(Generic[K, T]):
    """Computes values one after another on a thread of its own, and keeps them by key. Tabs may share it.

    A computation takes a progress callback, and pauses only when it calls that.
    """

    def __init__(self) -> None:
        self.futures: dict[K, Future[T]] = {}
        self.status: tuple[K | None, float, str] = (None, 0.0, "")
        """The key that is being computed, the share of it that is done, and a few words."""
        self._wanted: Mapping[K, Callable[[Progress], T]] = {}
        self._asked_at = self._paused_until = 0.0
        self._running, self._lock = False, threading.Lock()

    def request(self, computations: Mapping[K, Callable[[Progress], T]]) -> dict[K, Future[T]]:
        """Compute these next, in order, unless they are done. Ask again every second to keep the work going."""
        with self._lock:
            self._wanted, self._asked_at = computations, time.monotonic()
            futures = {key: self.futures.setdefault(key, Future()) for key in computations}
            if not self._running and not all(future.done() for future in futures.values()):
                self._running = True
                threading.Thread(target=self._work, name="wsui background", daemon=False).start()
        return futures

    def pause(self, seconds: float) -> None:
        """Leave the processor to the page for this long."""
        self._paused_until = time.monotonic() + seconds

    def _work(self) -> None:
        while True:
            with self._lock:
                waiting = [(key, compute) for key, compute in self._wanted.items() if not self.futures[key].done()]
                self._running = bool(waiting) and not self._abandoned()
                if not self._running:
                    return
            self._compute(*waiting[0])

    def _compute(self, key: K, compute: Callable[[Progress], T]) -> None:
        def report(done: float, message: str) -> None:
            self.status = (key, min(max(done, 0.0), 1.0), message)
            while not self._abandoned():
                if self._paused_until <= time.monotonic() < self._asked_at + PAUSE_SECONDS:
                    return
                time.sleep(0.05)
            raise CancelledError

        try:
            report(0, "Starting")
            self.futures[key].set_result(compute(report))
        except CancelledError:
            pass  # The next request starts it again.
        except InputError as refusal:
            self.futures[key].set_exception(refusal)
        except Exception as fault:
            logging.getLogger(__name__).exception("Computing %s failed", key)
            self.futures[key].set_exception(InputError(f"It failed, through a fault of wsui: {fault!r}"))

    def _abandoned(self) -> bool:
        return time.monotonic() - self._asked_at > QUIT_SECONDS or not threading.main_thread().is_alive()


def rerun_when_ready(futures: Iterable[Future], tick: Callable[[], object]) -> None:
    """Rerun the page when one of the futures ends. Until then ``tick`` is called to draw progress and ask again."""
    waiting, first = list(futures), True

    @st.fragment(run_every=_POLL_SECONDS)
    def poll() -> None:
        nonlocal first
        if not first and any(future.done() for future in waiting):
            st.rerun()
        first = False
        tick()

    if waiting:
        poll()


def computed_once(key: Hashable, compute: Callable[[], T], caption: str) -> T | None:
    """The value, or its ``InputError``. Until it is ready: None, with the caption on the page."""
    future = _worker(key).request({key: lambda progress: compute()})[key]
    if future.done():
        return future.result()
    rerun_when_ready([future], lambda: st.caption(caption))
    return None


@lru_cache(maxsize=16)
def _worker(key: Hashable) -> Worker:
    return Worker()
