"""`check_steps`: gather evidence on a project's solutions."""

from argparse import ArgumentParser
from typing import Any

import msgspec

from labeling.evidence.checks import CHECKS
from labeling.evidence.running import OPTION_PREFIX, CheckPlan, prepare_check, run_check_job
from labeling.management.base import StepmarkCommand
from labeling.projects.queries import project_named
from labeling.shapes import describe_fields


class Command(StepmarkCommand):
    help = "Run a check on the solutions that it has not seen yet, and store its evidence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--project", required=True, metavar="SLUG")
        add("--check", required=True, choices=CHECKS)
        add("--queued", action="store_true", help="only solutions that are in a queue")
        add("--generator", default="", metavar="NAME", help="only this model's solutions")
        add("--limit", type=int, metavar="N", help="at most this many solutions")
        add("--again", action="store_true", help="also solutions that this version of the check has seen")
        add("--token-budget", type=int, metavar="N", help="for checks that call a model")
        helps: dict[str, list[str]] = {}
        for name, check in CHECKS.items():
            for option in describe_fields(check.options):
                helps.setdefault(option.name, []).append(f"{name}: {option.description}".replace("%", "%%"))
        for name, lines in helps.items():
            # Alone, an option that is true or false means true.
            shape: dict[str, Any] = {"nargs": "?", "const": "true", "metavar": "VALUE", "dest": OPTION_PREFIX + name}
            add(f"--{name.replace('_', '-')}", help="; ".join(lines), **shape)

    def handle(self, *args: Any, **given: Any) -> None:
        project = project_named(given["project"])
        options = {
            name.removeprefix(OPTION_PREFIX): value
            for name, value in given.items()
            if name.startswith(OPTION_PREFIX) and value is not None
        }
        plan = CheckPlan(**{name: given[name] for name in CheckPlan.__struct_fields__ if name in given})
        plan.options = options
        prepare_check(project, plan)
        self.run_job(project, "check", msgspec.to_builtins(plan), run_check_job)
