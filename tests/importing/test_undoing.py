import pytest
from django.core.management import CommandError, call_command

from labeling.corpus.actions import open_store
from labeling.corpus.drafts import Draft
from labeling.corpus.models import Image, Import, Problem, Score, Solution
from labeling.queues.handout import hand_out
from labeling.queues.models import Task
from labeling.reviews.models import Verdict
from tests.factories import make_queue, review_next
from tests.importing.conftest import dump_database, only_solution, record


def undo(number="last", project="p"):
    call_command("undo_import", str(number), "--project", project, verbosity=0)


def test_undoing_puts_everything_back(run):
    revised = [{"reviewer": "a", "revision": revision, "marks": [{"rating": -1}]} for revision in (1, 2)]
    run([record(), record(1, reference_answer=None), record(2, reviews=revised[:1])])
    before = dump_database()
    changes = [record(reference_answer="20", scores={"prm": [1, 1, 1]}, ratings=[-1]), record(), record(1)]
    run([*changes, record(2, reviews=revised[1:]), record(3, ratings=[1, 1, 1])])
    undo()
    after = dump_database()
    assert [it["ratings"] for it in after.pop("Verdict")] == [it["ratings"] for it in before.pop("Verdict")]
    assert after == before


def test_what_a_later_import_holds_too_stays(run):
    run([record(), record(), record(1), record(2, scores={"prm": [1, 1, 1]})])
    run([record(scores={"prm": [0.5, 1, 1]}, ratings=[1, 1, 1]), record(1, generator="other")])
    undo(Import.objects.earliest("pk").pk)
    assert sorted(Solution.objects.values_list("generator", "sample_count")) == [("", 1), ("other", 1)]
    assert (Problem.stored.count(), Score.objects.get().lowest, Verdict.objects.get().ratings) == (2, 0.5, [1, 1, 1])
    undo()
    assert not Problem.stored.exists()


def test_queued_solutions_leave_their_queue(run, project):
    run([record()], project=project.slug)
    make_queue(project, [only_solution()])
    undo(project=project.slug)
    assert (Task.objects.count(), Solution.stored.count()) == (0, 0)


@pytest.mark.parametrize(
    ("work", "cause"),
    [(hand_out, "has begun"), (lambda member: review_next(member, 1, 1, 1), "the team has reviewed")],
)
def test_an_import_that_people_have_worked_on_stays(run, project, reviewer, work, cause):
    run([record()], project=project.slug)
    make_queue(project, [only_solution()])
    work(reviewer)
    before = dump_database()
    with pytest.raises(CommandError, match=cause):
        undo(project=project.slug)
    assert dump_database() == before


def test_a_problem_that_has_other_solutions_now_stays_with_its_image(run, write):
    run([record(number, image=write(b"GIF89a%d" % number, f"{number}.gif").name) for number in range(2)])
    problem = Problem.objects.earliest("pk")
    with open_store(problem.project_id) as store:
        store.add_solutions([problem], [Draft(problem="", steps=["Generated."])])
    undo()
    assert (only_solution().problem, Image.objects.get().digest) == (problem, problem.images["0.gif"])
