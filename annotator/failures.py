"""What a request is told when the operator has something to mend: a full disk, the database or a host name."""

import errno
import sqlite3
import sys
from typing import NamedTuple

from django.core.exceptions import DisallowedHost
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.defaults import bad_request, server_error

from labeling.api.errors import error_response

POSTGRES_DISK_FULL = "53100"


class Outage(NamedTuple):
    status: int
    code: str
    cause: str
    advice: str


DISK_FULL = Outage(
    507,
    "disk_full",
    "The server's disk is full",
    "Nothing was saved, though a change to many rows may have stopped part way. "
    "Tell the operator, and try again once there is room.",
)
# It can't promise as much: a connection may break just after a commit.
DATABASE_DOWN = Outage(
    503,
    "database_unavailable",
    "The database is not working",
    "This may not have been saved. Try again shortly, and tell the operator if it goes on.",
)


def explain_failure(request: HttpRequest) -> HttpResponse:
    """Django's handler for uncaught errors. Unlike a middleware, it also sees those of reading an upload."""
    error = sys.exception()
    if _is_disk_full(error):
        return _announce(request, DISK_FULL)
    if isinstance(error, OperationalError):
        return _announce(request, DATABASE_DOWN)
    return server_error(request)


def explain_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, DisallowedHost):
        return bad_request(request, exception)
    advice = "This site doesn't know that host name. Set it in STEPMARK_URL or STEPMARK_ALLOWED_HOSTS.\n"
    return HttpResponse(advice, "text/plain", status=400)


def _is_disk_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        # The second is SQLite's word for having no room to grow the index of its write-ahead log.
        or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL
        # Django wraps a driver's error, and cleaning up after one can raise another.
        or _is_disk_full(error.__context__)
    )


def _announce(request: HttpRequest, outage: Outage) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return error_response(outage.status, outage.code, f"{outage.cause}. {outage.advice}")
    # Without the request, whose user and messages would be read from the database.
    return HttpResponse(render_to_string("500.html", {"outage": outage}), status=outage.status)
