"""The static check: what ruff sees in a Python solution without running it."""

import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from ruff import find_ruff_bin

from labeling.batches import batched
from labeling.corpus.models import Solution
from labeling.evidence.code.categories import BUG, EFFICIENCY, SECURITY, STYLE, TAMPERING
from labeling.evidence.code.programs import find_program
from labeling.evidence.findings import Finding
from labeling.evidence.interface import Check, NoOptions, Report, could_not_run
from labeling.evidence.listing import Listing
from labeling.jobs.running import Progress

VERSION = "1"
_SOLUTIONS_A_BATCH = 200
_MOST_FINDINGS = 20
_SECONDS = 120
# A rule belongs to the first category that names a prefix of its code.
_RULES = {
    BUG: ("invalid-syntax", "F50", "F63", "F70", "F82", "PLE"),
    TAMPERING: ("TID251",),
    SECURITY: ("S",),
    EFFICIENCY: ("PERF", "C4"),
    STYLE: ("B", "E7", "F"),
}
# Asserts, ordinary random numbers and swallowed errors are no faults of security, and the rest are only a hint of one.
_IGNORED = "S101,S311,S110,S112,E741,B905"
_HINTS = ("S104", "S105", "S106", "S107", "S108", "S113", "S310", "S324", "S603", "S607")
_MEDDLING = (
    *("os._exit", "sys.settrace", "sys._getframe", "sys.modules", "inspect.stack", "inspect.currentframe"),
    *("builtins", "gc.get_objects", "unittest.SkipTest", "pytest.skip", "pytest.exit"),
)


def read_statically(solutions: Sequence[Solution]) -> list[Report]:
    listings: dict[int, Listing] = {}
    for solution in solutions:
        if not solution.cut_off and (program := find_program(solution.steps, solution.problem.text)):
            listings[solution.pk] = program.listing.after(program.prelude) if program.prelude else program.listing
    found = defaultdict(list)
    for message in _run_ruff(listings) if listings else []:
        solution_id = int(Path(message["filename"]).stem)
        finding = _describe(message, listings[solution_id])
        # The solution may well repeat the problem's imports and the head of its function.
        if finding.step is not None and message["code"] not in ("F811", "F404"):
            found[solution_id].append(finding)
    clean = [Finding(outcome="pass", explanation="ruff found nothing.")]
    for solution_id in listings:
        found[solution_id] = sorted(found[solution_id], key=lambda it: it.outcome)[:_MOST_FINDINGS] or clean
    return [Report(solution.pk, found[solution.pk]) for solution in solutions]


def _run_ruff(listings: dict[int, Listing]) -> list[dict[str, Any]]:
    rules = ",".join(prefix for prefixes in _RULES.values() for prefix in prefixes if prefix != "invalid-syntax")
    banned = ", ".join(f'"{name}" = {{msg = "it can be used to get round tests"}}' for name in _MEDDLING)
    command = [find_ruff_bin(), "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero", "--quiet"]
    command += ["--select", rules, "--ignore", _IGNORED, "--output-format", "json", "--target-version", "py313"]
    command += ["--no-respect-gitignore", "--config", f"lint.flake8-tidy-imports.banned-api = {{{banned}}}", "."]
    with tempfile.TemporaryDirectory() as folder:
        for solution_id, listing in listings.items():
            Path(folder, f"{solution_id}.py").write_text(listing.text, encoding="utf-8")
        ran = subprocess.run(command, cwd=folder, env={}, capture_output=True, timeout=_SECONDS, check=True)
    return msgspec.json.decode(ran.stdout, type=list[dict[str, Any]])


def _describe(message: dict[str, Any], listing: Listing) -> Finding:
    code = message["code"] or "invalid-syntax"
    category = next((name for name, prefixes in _RULES.items() if code.startswith(prefixes)), STYLE)
    is_a_fault = category in (BUG, SECURITY) and code not in _HINTS
    return Finding(
        outcome="fail" if is_a_fault else "unknown",
        explanation=f"{category}: {message['message'][:300]} ({code})",
        details={"category": category, "rule": code},
        **listing.place_of(message["location"]["row"]),
    )


def _run(solutions: Iterable[Solution], options: NoOptions, progress: Progress) -> Iterator[Sequence[Report]]:
    return map(_read_or_halve, batched(solutions, _SOLUTIONS_A_BATCH))


def _read_or_halve(solutions: Sequence[Solution]) -> list[Report]:
    """A program nested deeply enough crashes ruff, and must not take the others with it."""
    try:
        return read_statically(solutions)
    except subprocess.SubprocessError:
        if len(solutions) == 1:
            return [could_not_run(solutions[0].pk, "ruff could not read the program.")]
        half = len(solutions) // 2
        return _read_or_halve(solutions[:half]) + _read_or_halve(solutions[half:])


CHECK = Check(
    "Static findings",
    "Reads each Python solution with ruff for bugs, security, efficiency, style and tampering. It runs no code.",
    lambda project, options: VERSION,
    _run,
)
