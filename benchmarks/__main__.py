"""Runs the speed benchmarks, each in a process of its own: on SQLite and, if DATABASE_URL is set, on PostgreSQL."""

import argparse
import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from benchmarks.databases import SERVER, discard, kept_folder
from tests.support.site import ROOT

# These make their own data, and run at a million only when --sizes asks for it.
FROM_EMPTY = ["importing", "exporting", "transfers", "commands", "review_loop"]
# These share one filled database of each size.
ON_A_LARGE_PROJECT = ["admin_pages", "dashboards", "search", "api", "handout", "selection", "evaluation"]
PARTS = FROM_EMPTY + ON_A_LARGE_PROJECT
SIZES, MILLION = [1000, 100_000], 1_000_000


def run_part(part, size, database, keep):
    options = ["--size", str(size), *(["--keep", keep] if part in ON_A_LARGE_PROJECT else [])]
    if part == "review_loop" and size < SIZES[-1]:
        # So small an import is over before a crowd has submitted anything.
        options += ["--crowd", "0"]
    return run_module(f"{part}, {size:,} solutions, {database}", part, options, SERVER if database != "sqlite" else "")


def run_module(title, part, options, server=""):
    print(f"\n## {title}", flush=True)
    environment = os.environ | {"DATABASE_URL": server}
    began = time.perf_counter()
    status = subprocess.call([sys.executable, "-m", f"benchmarks.{part}", *options], cwd=ROOT, env=environment)
    print(f"({'FAILED after' if status else 'took'} {time.perf_counter() - began:.0f} s)", flush=True)
    return status


def main():
    databases = ["sqlite", "postgresql"] if SERVER else ["sqlite"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, help="by default 1000, 100000 and, for shared parts, 1000000")
    parser.add_argument("--databases", nargs="+", choices=databases, default=databases)
    parser.add_argument("--keep", type=os.path.abspath, metavar="FOLDER", help="keep the filled databases")
    parser.add_argument("--pool", type=os.path.abspath, metavar="FILE", help="real solutions, to time grading on")
    options = parser.parse_args()
    failed = run_module("grading", "grading", [options.pool]) if options.pool else 0
    for database in options.databases:
        for size in options.sizes or [*SIZES, MILLION]:
            parts = [it for it in options.parts if options.sizes or size in SIZES or it in ON_A_LARGE_PROJECT]
            with TemporaryDirectory() as scratch:
                try:
                    failed += sum(run_part(part, size, database, options.keep or scratch) for part in parts)
                finally:
                    discard(kept_folder(scratch, size, database))
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
