import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

SOLUTIONS, PEOPLE = 64, 16
REVIEW = {"marks": [{"rating": 1}, {"rating": -1, "critique": "The product is 12."}]}


@pytest.mark.parametrize("reviews", [1, 3])
def test_sixteen_reviewers_at_once_give_each_task_exactly_its_reviews(site, tmp_path, reviews):
    slug = f"crowd-{reviews}"
    records = [
        {"problem": f"What is 3*4+{number // 4}?", "steps": ["Multiply first.", f"3*4={number + 13}."]}
        for number in range(SOLUTIONS)
    ]
    (tmp_path / "crowd.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    site.manage("import_solutions", tmp_path / "crowd.jsonl", "--project", slug)
    site.manage("select_round", "--project", slug, "--size", SOLUTIONS, "--strategy", "random", "--reviews", reviews)
    tokens = site.add_api_users([f"{slug}-{number}" for number in range(PEOPLE)], slug)

    def work(token):
        statuses = Counter()
        headers = {"Authorization": f"Bearer {token}"}

        def submit(assignment):
            address = f"{site.url}/api/v1/assignments/{assignment['id']}/review/"
            return requests.put(address, json=REVIEW, headers=headers, timeout=120).status_code

        with ThreadPoolExecutor(2) as both:
            for _ in range(SOLUTIONS + 1):
                given = requests.post(f"{site.url}/api/v1/projects/{slug}/next/", headers=headers, timeout=120)
                statuses[given.status_code] += 1
                if given.status_code != 200:
                    break
                # Every submit is sent twice at once, as by a client that gave up waiting.
                statuses.update(both.map(submit, [given.json()] * 2))
        return statuses

    with ThreadPoolExecutor(PEOPLE) as people:
        statuses = sum(people.map(work, tokens), Counter())

    assert statuses == {200: SOLUTIONS * reviews * 3, 204: PEOPLE}
    stored = site.shell(
        "from labeling.reviews.models import Review\n"
        f"print([[it.solution_id, it.member_id] for it in Review.objects.filter(project__slug={slug!r})])"
    )
    pairs = [tuple(pair) for pair in json.loads(stored)]
    assert len(set(pairs)) == len(pairs)
    assert list(Counter(solution for solution, _ in pairs).values()) == [reviews] * SOLUTIONS
