"""One run: people work, faults strike one after another, and then the outcome is judged."""

import json
import random
import shutil
from collections import Counter
from contextlib import suppress

from tests.faults.injecting import MAY_HANG_A_WORKER, faults_for
from tests.faults.people import Lead, Reviewer, write_batch
from tests.support.site import wait_until

REVIEWERS = 3
# They do nothing until the end, and then finish what the others skipped.
LATECOMERS = 2
ACTIVE_JOBS = "labeling_job WHERE state IN ('queued', 'running')"
DONE_JOBS = "labeling_job WHERE state = 'done' AND NOT in_command"
UNQUEUED_PICKS = "labeling_pick WHERE solution_id NOT IN (SELECT solution_id FROM labeling_task)"


def plan_faults(setup, count, seed):
    """Every kind comes once before any comes again."""
    dice, kinds, planned = random.Random(seed), list(faults_for(setup)), []
    while len(planned) < count:
        planned += dice.sample(kinds, len(kinds))
    return planned[:count]


class Run:
    """The seed fixes the faults, their order and their victims. Where in a job one lands is up to the machine."""

    def __init__(self, deployment, setup, seed, *, patience=180, patience_for_a_job=3, say=lambda line: None):
        self.deployment, self.faults, self.dice, self.say = deployment, faults_for(setup), random.Random(seed), say
        self.patience, self.patience_for_a_job = patience, patience_for_a_job
        self.injected, self.complaints, self.tally = 0, [], Counter()
        sites = deployment.sites
        first = sites[0].folder / "first.jsonl"
        first.write_text(write_batch("first", 600))
        lead, *tokens = self._inside(f"set_up({str(first)!r}, {REVIEWERS + LATECOMERS})").split()
        self.lead = Lead(sites, lead, self.dice.random())
        self.reviewers = [Reviewer(sites, token, self.dice.random()) for token in tokens]
        self.at_work = [self.lead, *self.reviewers[:REVIEWERS]]

    def reuse_static_files(self, site):
        shutil.copytree(site.data_dir / "static", self.deployment.data_dir / "static")

    def endure(self, planned):
        """Returns a sentence for each promise that was broken."""
        self.deployment.restore()
        for person in self.at_work:
            person.start()
        try:
            for name in planned:
                self._inject(name)
            self._finish_work()
        finally:
            for person in [self.lead, *self.reviewers]:
                person.finishing.set()
                person.dismissed.set()
        return self._judge()

    def count_failed_requests(self):
        return sum(reviewer.failed_requests for reviewer in self.reviewers)

    def _inject(self, name):
        self.injected += 1
        hit = self.faults[name](self)
        self.tally.update({"faults": 1, "faults while a job was on record as running, or a command ran": hit})
        self.say(f"{self.injected:3} {name}{'' if hit else ' (between jobs)'}")
        before = self._count_acknowledged()
        self._expect(lambda: self._count_acknowledged() > before, f"no review could be saved after '{name}'")
        # A later restart would hide a worker that has hung.
        if name in MAY_HANG_A_WORKER:
            done = self.deployment.count(DONE_JOBS) or 0
            self._expect(lambda: (self.deployment.count(DONE_JOBS) or 0) > done, f"no job was done after '{name}'")

    def _finish_work(self):
        before = len(self.lead.imported)
        self._expect(lambda: len(self.lead.imported) > before, "no import got through after the last fault")
        for person in self.at_work:
            person.finishing.set()
        self._expect(lambda: not any(person.is_alive() for person in self.at_work), "somebody is still waiting")
        self._expect(lambda: self.deployment.count(ACTIVE_JOBS) == 0, "jobs are still queued or running")
        self._expect(lambda: self.deployment.count(UNQUEUED_PICKS) == 0, "a round's picks were never queued")
        for reviewer in self.reviewers:
            # A reviewer asks for ever, so the site must be up.
            self.deployment.restore()
            while reviewer.review_next():
                pass

    def _expect(self, condition, complaint):
        def holds():
            self.deployment.restore()
            return condition()

        # One stall explains all the later ones, which are not worth the wait.
        with suppress(TimeoutError):
            if not any(it.startswith("stalled") for it in self.complaints):
                wait_until(holds, self.patience)
        if not holds():
            self.complaints.append(f"stalled: {complaint}")

    def _count_acknowledged(self):
        return sum(len(reviewer.acknowledged) for reviewer in self.reviewers)

    def _judge(self):
        found = json.loads(self._inside("report()"))
        stored = Counter(json.dumps(review, sort_keys=True) for review in found["reviews"])
        told = Counter(
            json.dumps([assignment, body["submission_id"], revision, body["marks"]], sort_keys=True)
            for reviewer in self.reviewers
            for assignment, body, revision in reviewer.acknowledged
        )
        self.tally.update(
            {
                "reviews acknowledged": told.total(),
                "reviewers' requests that failed and were sent again": self.count_failed_requests(),
                "jobs": len(found["jobs"]),
                "jobs taken up again after a crash": sum(job["crashes"] > 0 for job in found["jobs"]),
            }
        )
        self.tally.update(f"jobs that failed: {job['error'][:90]}" for job in found["jobs"] if job["error"])
        return [
            *self.complaints,
            *(complaint for person in [self.lead, *self.reviewers] for complaint in person.complaints),
            *found["complaints"],
            *(f"lost: the review {review}" for review in told - stored),
            *(f"doubled: the review {review}" for review in stored - told),
            *(f"lost: the import of {name}" for name in set(self.lead.imported) - set(found["batches"])),
        ]

    def _inside(self, call):
        return self.deployment.sites[0].shell(f"from tests.faults import inside; inside.{call}")
