"""Entry point of the `stepmark` command."""

import gc
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands

from annotator import database

APPS_THAT_NEED_TABLES = {"annotator", "exports", "labeling", "django.contrib.auth", "django.contrib.sessions"}
COMMANDS_FOR_ANY_DATABASE = {"backup", "doctor", "restore", "serve"}


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        # Django would answer with its own.
        print(f"Stepmark {version('stepmark')}")
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    try:
        django.setup()
        if len(sys.argv) > 1 and not {"-h", "--help"} & set(sys.argv):
            _prepare_for(sys.argv[1])
        # What start-up made lives to the end, so the collector need not walk it again and again.
        gc.freeze()
        execute_from_command_line(sys.argv)
    except (CommandError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _prepare_for(command: str) -> None:
    if command == "migrate":
        database.connect()
    elif command not in COMMANDS_FOR_ANY_DATABASE and get_commands().get(command) in APPS_THAT_NEED_TABLES:
        database.prepare_database(upgrade=False)
