"""A real `serve` process with its own port, data folder and database."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import requests

ROOT = Path(__file__).resolve().parents[2]
MANAGE = (sys.executable, str(ROOT / "manage.py"))
PASSWORD = "a long test passphrase"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, timeout=120):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} was still false after {timeout} s")
        time.sleep(0.05)
    return value


def still_running(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if is_running(process)]


class Site:
    """Use as `with Site(folder) as site`, which starts it and cleans up. `manage` works without starting.

    With DATABASE_URL set, it gets a scratch database on that server. `template` is a stopped site whose data it
    starts from, `env` adds variables (such as REDIS_URL), and `command` stands in for `manage.py`.
    """

    def __init__(self, folder, *, template=None, env=None, command=MANAGE):
        self.folder = Path(folder)
        self.data_dir = self.folder / "data"
        self.log_path = self.folder / "serve.log"
        self.command = command
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.env = {**os.environ, "STEPMARK_DATA_DIR": str(self.data_dir), "REDIS_URL": "", **(env or {})}
        self.folder.mkdir(parents=True, exist_ok=True)
        if template:
            shutil.copytree(template.data_dir, self.data_dir)
        server = self.env.get("DATABASE_URL", "")
        self._postgres = server if server.startswith("postgres") else ""
        if self._postgres:
            self.database = f"stepmark_scratch_{uuid.uuid4().hex[:12]}"
            self._execute(f"CREATE DATABASE {self.database} TEMPLATE {template.database if template else 'template1'}")
            self.env["DATABASE_URL"] = urlsplit(self._postgres)._replace(path=f"/{self.database}").geturl()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *error):
        self.close()

    @property
    def log(self):
        """Everything that `serve` has printed."""
        return self.log_path.read_text()

    def manage(self, *args, input=None, check=True, timeout=600):
        """Run a command on this site's data. The result has `stdout`, `stderr` and `returncode`."""
        result = subprocess.run(
            [*self.command, *map(str, args)],
            input=input,
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not (check and result.returncode), f"{args} ended with {result.returncode}:\n{result.stderr}"
        return result

    def shell(self, code):
        """Run Python with Django set up on this site's data, and return what it prints."""
        return self.manage("shell", "--no-imports", "-c", code).stdout.strip()

    def add_user(self, name, project, role="reviewer"):
        """Add a member who can sign in with PASSWORD, and return their API token."""
        arguments = ["add_user", name, "--project", project, "--role", role, "--password-stdin", "--token"]
        return self.manage(*arguments, input=f"{PASSWORD}\n").stdout.strip()

    def add_api_users(self, names, project, role="reviewer"):
        """Add many members in one process, and return their tokens in order."""
        return self.shell(
            "from django.core.management import call_command\n"
            f"for name in {json.dumps(list(names))}:\n"
            f"    call_command('add_user', name, '--project', {project!r}, '--role', {role!r}, '--token')"
        ).split()

    def sign_in(self, page, name, password=PASSWORD):
        """Sign a Playwright page in through the login form."""
        page.goto(f"{self.url}/accounts/login/")
        page.fill("[name=username]", name)
        page.fill("[name=password]", password)
        with page.expect_navigation():
            page.press("[name=password]", "Enter")

    def start(self, *args):
        """Run `serve` with these extra arguments, and return once it answers."""
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *args],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        wait_until(self._answers)
        return self

    def processes(self):
        """`serve` and everything under it."""
        top = psutil.Process(self.process.pid)
        return [top, *top.children(recursive=True)]

    def stop(self, stop_signal=signal.SIGTERM):
        """Signal `serve`'s process group, wait until all its processes are gone, and return its exit status."""
        if self.process.poll() is None:
            processes = self.processes()
            os.killpg(self.process.pid, stop_signal)
            self.process.wait(timeout=60)
            wait_until(lambda: not still_running(processes))
        return self.process.returncode

    def kill(self):
        """As a crash would."""
        self.stop(signal.SIGKILL)

    def close(self):
        if self.process:
            self.kill()
        if self._postgres:
            self._execute(f"DROP DATABASE IF EXISTS {self.database} WITH (FORCE)")

    def _answers(self):
        assert self.process.poll() is None, f"serve ended with {self.process.returncode}:\n{self.log}"
        with suppress(requests.RequestException):
            return requests.get(f"{self.url}/healthz", timeout=10).ok

    def _execute(self, statement):
        with closing(psycopg.connect(self._postgres, dbname="postgres", autocommit=True)) as connection:
            connection.execute(statement)
