"""Asks Math-Verify, in a process of its own that holds no secrets and can be killed."""

import json
import os
import selectors
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from labeling.corpus.answers.values import Grade

# The limit on a comparison is in processor time, so that a busy machine gives the same grades as a quiet one.
# The limit on waiting only catches a process that is stuck without computing.
CPU_SECONDS = 3.0
WAIT_SECONDS = 120.0
_WORKER = (sys.executable, "-P", str(Path(__file__).with_name("symbolic_worker.py")))
_GRADES: dict[str, Grade] = {"right": "right", "wrong": "wrong", "unknown": "unknown"}


class CheckerUnavailable(Exception):
    pass


class SymbolicChecker:
    """Starts at the first question. It uses subprocess, since a Celery child may not use multiprocessing."""

    def __init__(self, command: Sequence[str] = _WORKER, cpu_seconds: float = CPU_SECONDS) -> None:
        self.failure: str | None = None
        self._command = [*command, str(cpu_seconds)]
        self._process: subprocess.Popen[bytes] | None = None
        self._known: dict[tuple[str, str], Grade] = {}

    def compare(self, answer: str, reference: str) -> Grade:
        if (answer, reference) not in self._known:
            self._known[answer, reference] = self._ask(answer, reference)
        return self._known[answer, reference]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _ask(self, answer: str, reference: str) -> Grade:
        process = self._process or self._start()
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps([answer, reference]).encode() + b"\n")
            process.stdin.flush()
        if grade := _GRADES.get(_reply(process)):
            return grade
        self.close()
        return "unknown"

    def _start(self) -> subprocess.Popen[bytes]:
        if not self.failure:
            try:
                return self._launch()
            except OSError as error:
                self.failure = f"Math-Verify could not start: {error}"
        raise CheckerUnavailable(self.failure)

    def _launch(self) -> subprocess.Popen[bytes]:
        environment = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONHASHSEED": "0"}
        if libraries := os.environ.get("LD_LIBRARY_PATH"):
            environment["LD_LIBRARY_PATH"] = libraries
        with tempfile.TemporaryFile() as errors:
            self._process = process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment, cwd="/"
            )
            if _reply(process) == "ready":
                return process
            self.close()
            errors.seek(0)
            last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(last_line or "it gave no sign of life")


def _reply(process: subprocess.Popen[bytes]) -> str:
    """The worker's next line, or nothing if it died or stayed silent."""
    assert process.stdout
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        return os.read(process.stdout.fileno(), 64).decode().strip() if selector.select(WAIT_SECONDS) else ""
