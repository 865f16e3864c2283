"""Spreading connections over the web processes. Left to race for them, one process wins nearly all, and keeps them."""

import multiprocessing
import time
from typing import Any

# Enough for an idle process to wake and take the connection.
HEAD_START_SECONDS = 0.001


class Balance:
    """How many connections each process holds. Make it before they are forked."""

    def __init__(self, processes: int) -> None:
        self._held = multiprocessing.RawArray("i", processes)

    def give_seat(self, server: Any, worker: Any) -> None:
        """gunicorn's `pre_fork` hook. A process that replaces another takes its seat."""
        taken = {other.seat for other in server.WORKERS.values()}
        worker.seat = next((seat for seat in range(len(self._held)) if seat not in taken), 0)
        worker.balance = self

    def give_way(self, seat: int, connections: int) -> None:
        """Before accepting. It is only a head start, so a process that is stuck holds nobody up."""
        self._held[seat] = connections
        if connections > min(self._held) + 1:
            time.sleep(HEAD_START_SECONDS)
