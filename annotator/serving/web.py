"""The web server: gunicorn, on a socket that is opened before anything slow happens."""

import errno
import gc
import ipaddress
import socket
from importlib import import_module
from typing import Any

import psutil
from django.conf import settings
from django.core.management import CommandError
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from annotator.address import in_url
from annotator.serving.balance import Balance
from annotator.serving.supervisor import GRACE_SECONDS


def open_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port <= 65535:
        raise CommandError(f"--port must be between 0 and 65535, not {port}.")
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is in use. Stop what uses it, or choose another with --port.") from error
        raise CommandError(f"Can't listen on {host}, port {port}: {error.strerror}.") from error


def origin_of(listener: socket.socket) -> str:
    """The scheme, host and port at which a browser finds the site."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return settings.PUBLIC_ORIGIN or f"http://{in_url(host)}:{port}"


def names_of(listener: socket.socket) -> list[str]:
    """The names by which this machine can be reached through the listener."""
    host = listener.getsockname()[0]
    if not ipaddress.ip_address(host).is_unspecified:
        return [in_url(host)]
    addresses = [address for interface in psutil.net_if_addrs().values() for address in interface]
    own = [in_url(address.address) for address in addresses if address.family == listener.family]
    return [in_url(host), socket.gethostname(), *own]


class SiteLogger(Logger):  # type: ignore[misc]
    """gunicorn quotes the address of a request that fails, so its lines must pass through the site's formatter."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.application = import_module("annotator.wsgi").application
        # Importing every view before the fork spares each process a slow first request.
        get_resolver().reverse_dict  # noqa: B018
        gc.freeze()
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.fileno()}",
            "workers": settings.WEB_PROCESSES,
            "worker_class": "annotator.serving.worker.Worker",
            "pre_fork": Balance(settings.WEB_PROCESSES).give_seat,
            "threads": settings.WEB_THREADS,
            "keepalive": 75,  # Longer than a proxy's usual 60 s, so that the proxy is the one to close.
            "graceful_timeout": GRACE_SECONDS - 2,
            "control_socket_disable": True,
            "logger_class": SiteLogger,
            "loglevel": settings.LOG_LEVEL.lower(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self.application
