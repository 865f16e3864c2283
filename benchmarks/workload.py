"""The data of every speed figure, shaped as the peers' was: 8 steps of about 150 characters, 10 solutions a problem."""

import csv
import gzip
import json
import random
from itertools import islice

STEPS = 8
SOLUTIONS_A_PROBLEM = 10
CRITIQUES = ["The sign is lost here.", "This sum is off by one.", "It doesn't follow from the step before."]
STEP_FORMS = [
    r"Completing the square turns the left side into $(y-#)^2 - #y + #$, and moving the constant across the equation "
    r"leaves us with $\frac{#}{#}y = #$ at last.",
    r"The discriminant is positive, so $y = \frac{# \pm \sqrt{#^2 - 4 \cdot #}}{2}$; we keep the larger root because "
    r"the problem requires that $y > #$ holds.",
    r"Adding up the terms one row at a time gives $$\sum_{j=1}^{#} j^3 = \frac{# \cdot #}{4},$$ and this leaves the "
    r"remainder $# \pmod{#}$, just as expected.",
]


def make_records(size, content="steps"):
    """`content` adds "labels", or "reviews" and "answers" (with scores), or leaves the steps "unsplit"."""
    for index in range(size):
        dice = random.Random(index)
        problem = index // SOLUTIONS_A_PROBLEM
        steps = [
            "".join(part + str(dice.randint(2, 999)) for part in parts) + last
            for *parts, last in (dice.choice(STEP_FORMS).split("#") for _ in range(STEPS))
        ]
        record = {
            "id": f"s{index}",
            "problem_id": f"p{problem}",
            "problem": rf"Find every real $y$ with $y^2 - {problem}y = \frac{{{problem % 997}}}{{7}}$, and add them.",
            "steps": steps,
        }
        if content == "labels":
            record["ratings"] = [1, 1, 1, 1, -1, None, None, None]
        if "reviews" in content:
            record["reviews"] = [{"reviewer": "r-0", "source": "human", "marks": draw_marks(dice)}]
        if "answers" in content:
            steps[-1] += rf" The answer is $\boxed{{{problem + dice.randrange(3)}}}$."
            record |= {"reference_answer": str(problem), "scores": {"prm": [dice.random() for _ in steps]}}
        if content == "unsplit":
            record["solution"] = "\n\n".join(record.pop("steps"))
        yield record


def draw_marks(dice):
    """Half of all reviews find an error."""
    error = dice.randrange(2 * STEPS)
    marks = [{"rating": dice.choice([1, 1, 1, 0])} for _ in range(min(error, STEPS))]
    wrong = {"rating": -1, "critique": dice.choice(CRITIQUES), "correction": "Check it.", "category": "Calculation"}
    return marks if error >= STEPS else [*marks, wrong]


def as_table(records):
    for number, record in enumerate(records):
        if not number:
            yield list(record)
        yield [value if isinstance(value, str) else json.dumps(value) for value in record.values()]


def write_file(path, records):
    if path.suffix == ".parquet":
        write_parquet(path, records)
    elif path.suffix == ".xlsx":
        write_workbook(path, records)
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="") as file:
            if path.suffix in (".csv", ".tsv"):
                csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(as_table(records))
            elif path.suffix == ".json":
                file.writelines(f"{',' if at else '['}{json.dumps(it, indent=1)}" for at, it in enumerate(records))
                file.write("]")
            else:
                file.writelines(f"{json.dumps(record)}\n" for record in records)
    return path


def write_parquet(path, records):
    import pyarrow.parquet

    groups = map(pyarrow.Table.from_pylist, iter(lambda: list(islice(records, 20_000)), []))
    first = next(groups)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group)


def write_workbook(path, records):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, cells in enumerate(as_table(records)):
            sheet.write_row(number, 0, cells)
