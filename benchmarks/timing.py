"""Timing a command with its memory, and a request or another call in this process."""

import gc
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from tests.support.site import MANAGE

RUNS = int(os.environ.get("BENCH_RUNS", "20"))
# A child's peak memory starts at its parent's, so a small process stands between the two.
LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print([time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes])
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    said: str

    def report(self, name, count, more=""):
        rate = f"{self.seconds:7.2f} s {count / self.seconds:9,.0f}/s"
        print(f"{name:24} {rate} {self.cpu:7.2f} s of CPU {self.megabytes:5.0f} MB  {more}".rstrip(), flush=True)


def time_command(*arguments):
    """The whole command, with its start. A PostgreSQL server's CPU time and memory are not counted."""
    command = [sys.executable, "-S", "-c", LAUNCHER, *MANAGE, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return Cost(*json.loads(result.stdout), result.stderr)


def cpu_seconds():
    """Of this process and, if PostgreSQL runs on this machine, of the process that serves it."""
    from django.db import connection

    if connection.vendor == "postgresql" and connection.connection:
        with suppress(psutil.Error):
            if (server := psutil.Process(connection.connection.info.backend_pid)).name() == "postgres":
                return time.process_time() + sum(server.cpu_times()[:2])
    return time.process_time()


def time_call(name, work, runs=RUNS):
    walls, cpus = [], []
    for _ in range(runs):
        cpu, wall = cpu_seconds(), time.perf_counter()
        work()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (cpu_seconds() - cpu))
    p50, p95, cpu = statistics.median(walls), sorted(walls)[round(0.95 * runs) - 1], statistics.median(cpus)
    print(f"p50 {p50:6.0f} ms  p95 {p95:6.0f} ms  CPU {cpu:6.0f} ms  {name}", flush=True)


class Visitor:
    """Requests go through Django's whole stack, without a socket."""

    def __init__(self, project, name, prefix):
        from django.conf import settings
        from django.test import Client

        from labeling.projects.actions import issue_token

        settings.STATIC_ROOT.mkdir(parents=True, exist_ok=True)
        user, self.prefix = project.members.get(user__username=name).user, prefix
        self.client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {issue_token(user)}"})
        self.client.force_login(user)

    def get(self, path):
        response = self.client.get(self.prefix + path)
        assert response.status_code == 200, f"{path} answered {response.status_code}"
        return response.getvalue()

    def time(self, *paths, runs=RUNS):
        """After one request that isn't timed, in which templates and libraries load."""
        for path in paths:
            self.get(path)
            # As `serve` does once it has loaded them.
            gc.freeze()
            time_call(path or "(overview)", lambda path=path: self.get(path), runs)
