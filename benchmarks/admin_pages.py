"""The admin's lists and pages in a large project."""

from benchmarks.databases import large_project
from benchmarks.timing import Visitor, time_call

PAGES = [
    *("", "queues/", "queues/7/", "people/", "people/2/", "imports/", "imports/1/", "jobs/", "audit/", "reports/"),
    *("rounds/", "rounds/new/", "rounds/1/", "rounds/6/", "rounds/picks/", "autopilot/", "learner/"),
    *("scorers/", "scorers/1/", "evaluation/", "generate/", "export/", "snapshots/"),
    *("checks/", "gold/", "gold/new/", "adjudication/", "standings/", "standings/attempts/", "quality/"),
    *("problems/", "problems/1/", "problems/?q=zebra", "problems/?metadata=level=9", "references/"),
    *("reviews/", "reviews/?q=zebra", "reviews/?outcome=give_up", "solutions/", "solutions/1/"),
]
# The last ones match nothing, which is the worst case.
SOLUTION_QUERIES = [
    *("p=10", "o=-6", "o=6", "o=-6&generator=model-1", "answer_grade=wrong&generator=model-1", "task__queue=1"),
    *("verdict__status=settled", "needs=reviewer", "needs=queue", "is_gold=yes", "problem__split=test"),
    *(
        "evidence=fail",
        "evidence=arithmetic:pass",
        "o=-6&task__queue=2",
        "metadata=level=3",
        "q=discriminant",
        "q=zebra",
        "q=zq",
        'q="because the larger"',
        "metadata=level=9",
    ),
    *("generator=nobody", "needs=grade", "answer_grade=unknown", "problem__domain=none"),
]

if __name__ == "__main__":
    with large_project(__doc__) as project:
        lead = Visitor(project, "lead", f"/admin/projects/{project.slug}/")
        from labeling.tasks import count_dashboards

        project.stored_boards.all().delete()
        for page in PAGES:
            lead.get(page)
        time_call("a worker's count for these pages", count_dashboards, runs=1)
        lead.time(*PAGES, *(f"solutions/?{query}" for query in SOLUTION_QUERIES))
