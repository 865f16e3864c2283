"""gunicorn's threaded worker, made to share connections and to refuse an overlong request in the API's error shape."""

import socket
from contextlib import suppress
from typing import Any

from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine
from gunicorn.util import write_nonblock
from gunicorn.workers.gthread import ThreadWorker

from annotator.serving.balance import Balance
from labeling.api.errors import error_response

_STATUSES = {LimitRequestLine: 414, LimitRequestHeaders: 431}


class Worker(ThreadWorker):  # type: ignore[misc]
    balance: Balance
    seat: int

    def accept(self, listener: socket.socket) -> None:
        self.balance.give_way(self.seat, self.nr_conns)
        super().accept(listener)

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        status = _STATUSES.get(type(exc))
        if status is None:
            super().handle_error(req, client, addr, exc)
            return
        # The address was never parsed, so a page gets this answer too.
        response = error_response(
            status, "too_large", f"The address or a header is too long: {exc}.", Connection="close"
        )
        with suppress(OSError):
            write_nonblock(client, f"HTTP/1.1 {status} {response.reason_phrase}\r\n".encode() + response.serialize())
