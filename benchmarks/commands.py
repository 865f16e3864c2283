"""The other commands that go through a whole project, on solutions that each have a score, an answer and a review."""

from benchmarks.databases import create_empty, discard, empty_database, options_parser, point_at
from benchmarks.importing import time_import
from benchmarks.timing import time_command

# The commands that read every step's mathematics take this many solutions, as training does by itself.
MOST_READ = 10_000


def time_on_the_project(size):
    some = min(size, MOST_READ)
    for count, *command in [
        (size, "grade_answers", "--all"),
        (some, "check_steps", "--check", "arithmetic", "--limit", some),
        (some, "train_scorer", "--no-score"),
        (some, "score_solutions", "--scorer", "learner", "--limit", some),
        (size, "undo_import", 1),
    ]:
        time_command(*command, "--project", "timed").report(command[0], count)


def time_backup(folder, size):
    copy, backup = folder / "copy", folder / "backup.zip"
    time_command("backup", backup).report("backup", size)
    try:
        create_empty(copy)
        time_command("restore", backup).report("restore", size)
        time_command("doctor").report("doctor", size)
    finally:
        discard(copy)
        point_at(folder / "data")


if __name__ == "__main__":
    size = options_parser(__doc__, 100_000).parse_args().size
    with empty_database() as folder:
        time_import(folder / "solutions.jsonl", "answers and reviews", size).report("(the import)", size)
        time_backup(folder, size)
        time_on_the_project(size)
