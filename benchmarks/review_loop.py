"""Submit and get the next, over HTTP against a real `serve`: one reviewer, 16 with no pause, and a crowd.

Every solution is queued. The crowd's members use the page and each submit every 30 s, while as many solutions again are
imported and a round picks from them, over and over until everyone has submitted.
"""

import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count, islice
from pathlib import Path

from benchmarks.databases import options_parser
from benchmarks.reviewers import DOORS, credentials_of, seat
from benchmarks.workload import make_records, write_file
from tests.support.site import Site

PROJECT = "loop"
TEAM = 16
CROWD_PAUSE = 30
LARGEST_SECOND_IMPORT = 100_000


def report(name, reviewers, seconds):
    times = [1000 * each for reviewer in reviewers for each in reviewer.times]
    errors = [error for reviewer in reviewers for error in reviewer.errors]
    cuts = statistics.quantiles(times, n=20, method="inclusive")
    print(
        f"{name:28} {len(times):6} submits {len(times) / seconds:6.1f}/s  p50 {cuts[9]:6.1f} ms  "
        f"p95 {cuts[18]:6.1f} ms  slowest {max(times):6.0f} ms  errors {len(errors)} {errors[:1] or ''}",
        flush=True,
    )


def without_pause(reviewers, seconds, most):
    """`most` is for all of them together, so that a small project doesn't run out of work."""
    began = time.perf_counter()

    def work(reviewer):
        reviewer.times.clear()
        for _ in range(max(most // len(reviewers), 2)):
            if reviewer.held and time.perf_counter() - began < seconds:
                reviewer.submit_and_take()

    with ThreadPoolExecutor(len(reviewers)) as threads:
        list(threads.map(work, reviewers))
    return reviewers, time.perf_counter() - began


def time_each_door(site, project, seconds, most):
    credentials = credentials_of(site, project, [f"reviewer-{number}" for number in range(TEAM)])
    for door in DOORS:
        team = seat(site, credentials, door, project)
        without_pause(team, 2, most // 4)
        report(f"{door}: one reviewer", *without_pause(team[:1], seconds, most))
        report(f"{door}: {TEAM} with no pause", *without_pause(team, seconds, most))


def crowd(site, size, more_solutions):
    reviewers = seat(site, credentials_of(site, PROJECT, [f"crowd-{it}" for it in range(size)]), "page", PROJECT)
    began = time.perf_counter()

    def import_and_select():
        for turn in count():
            site.manage("import_solutions", more_solutions, "--project", PROJECT, "--generator", f"model-{turn}")
            site.manage("select_round", "--project", PROJECT, "--size", 1000)
            if time.perf_counter() - began > CROWD_PAUSE:
                return

    def work(reviewer):
        due = began + random.uniform(0, CROWD_PAUSE)
        while reviewer.held and not wait([job], max(due - time.perf_counter(), 0)).done:
            reviewer.submit_and_take()
            due += CROWD_PAUSE

    with ThreadPoolExecutor(len(reviewers) + 1) as threads:
        job = threads.submit(import_and_select)
        list(threads.map(work, reviewers))
        job.result()
    return reviewers, time.perf_counter() - began


def main():
    parser = options_parser(__doc__, 100_000)
    parser.add_argument("--crowd", type=int, default=500, help="0 leaves the crowd out")
    parser.add_argument("--seconds", type=int, default=10)
    options = parser.parse_args()
    size = options.size
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        records = make_records(size + min(size, LARGEST_SECOND_IMPORT))
        first = write_file(Path(folder) / "first.jsonl", islice(records, size))
        site.manage("import_solutions", first, "--project", PROJECT)
        site.manage("select_round", "--project", PROJECT, "--size", size, "--strategy", "random")
        time_each_door(site, PROJECT, options.seconds, size // 6)
        if options.crowd:
            second = write_file(Path(folder) / "second.jsonl", records)
            report(f"{options.crowd} during import and round", *crowd(site, options.crowd, second))


if __name__ == "__main__":
    main()
