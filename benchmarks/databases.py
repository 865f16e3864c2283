"""Where benchmarks keep their data: on SQLite, or in databases of their own on the server that DATABASE_URL names."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import django
import psycopg

from tests.support.site import MANAGE, ROOT

SERVER = os.environ.get("DATABASE_URL", "")
VENDOR = "postgresql" if SERVER else "sqlite"
PROJECT = "large"
FILL = "from benchmarks.filling import fill; fill({})"


def database_in(folder):
    return f"stepmark_bench_{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:12]}"


def execute_on_server(statement):
    if SERVER:
        with closing(psycopg.connect(SERVER, dbname="postgres", autocommit=True)) as connection:
            connection.execute(statement)


def point_at(folder):
    """From now on this process and its children use the folder's data."""
    url = SERVER and urlsplit(SERVER)._replace(path=f"/{database_in(folder)}").geturl()
    os.environ.update(STEPMARK_DATA_DIR=str(folder.resolve()), DATABASE_URL=url, REDIS_URL="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"


def create_empty(folder):
    discard(folder)
    execute_on_server(f"CREATE DATABASE {database_in(folder)}")
    point_at(folder)


def create(folder):
    create_empty(folder)
    subprocess.run([*MANAGE, "migrate", "--verbosity=0"], check=True)


def discard(folder):
    shutil.rmtree(folder, ignore_errors=True)
    execute_on_server(f"DROP DATABASE IF EXISTS {database_in(folder)} WITH (FORCE)")


@contextmanager
def empty_database():
    """Yields a folder for other files."""
    with TemporaryDirectory() as scratch:
        try:
            create(Path(scratch) / "data")
            yield Path(scratch)
        finally:
            discard(Path(scratch) / "data")


def kept_folder(keep, size, vendor=VENDOR):
    return Path(keep) / f"{vendor}-{size}"


def fill_once(folder, size):
    if not (done := folder / "filled").exists():
        print(f"Filling {VENDOR} with {size:,} solutions", file=sys.stderr)
        create(folder)
        subprocess.run([*MANAGE, "shell", "-v0", "-c", FILL.format(size)], cwd=ROOT, check=True)
        done.touch()
    point_at(folder)


def options_parser(description, size):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=size, help="solutions")
    return parser


@contextmanager
def large_project(description):
    """Reads the command line, sets Django up, and yields the project that `filling` makes."""
    parser = options_parser(description, 1_000_000)
    parser.add_argument("--keep", metavar="FOLDER", help="fill the database once, and use it again")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = kept_folder(options.keep or scratch, options.size)
        try:
            fill_once(folder, options.size)
            django.setup()
            from labeling.projects.models import Project

            yield Project.objects.get(slug=PROJECT)
        finally:
            if not options.keep:
                discard(folder)
