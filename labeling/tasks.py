"""What Celery runs. Each kind of job is one line in the dictionary."""

from celery import shared_task

from labeling.evidence.breakdowns import proposing
from labeling.evidence.breakdowns.actions import report_changed_claims
from labeling.evidence.critic import rubric
from labeling.evidence.debates import actions as debates
from labeling.evidence.model_labels.actions import keep_labelling
from labeling.evidence.running import run_check_job
from labeling.figures.storing import count_wanted_boards
from labeling.importing.actions import run_import
from labeling.importing.gold import run_gold_import
from labeling.importing.undoing import run_undo
from labeling.jobs import actions as jobs
from labeling.jobs.running import HANDLERS, run_queued_job
from labeling.queues import leases, reweighing
from labeling.queues.regrading import grade_and_settle
from labeling.scoring.actions import run_scoring
from labeling.scoring.evaluation.actions import run_evaluation
from labeling.scoring.generation import run_generation
from labeling.scoring.learner.actions import run_training
from labeling.search.indexing import index_new_rows
from labeling.selection.actions import finish_abandoned_rounds, run_round
from labeling.selection.autopilot import actions as autopilot
from labeling.selection.autopilot.flying import run_autopilot

HANDLERS.update(
    {
        "autopilot": run_autopilot,
        "evaluate": run_evaluation,
        "check": run_check_job,
        debates.KIND: debates.run_debates,
        proposing.KIND: proposing.run_proposal,
        rubric.KIND: rubric.run_proposal,
        "generate": run_generation,
        "gold_import": run_gold_import,
        "grade": grade_and_settle,
        "import": run_import,
        "round": run_round,
        "score": run_scoring,
        "train_scorer": run_training,
        "undo_import": run_undo,
    }
)


@shared_task
def run_job(job_id: int) -> None:
    run_queued_job(job_id)


@shared_task
def revive_jobs() -> None:
    jobs.revive_jobs()
    finish_abandoned_rounds()


@shared_task
def expire_leases() -> None:
    leases.expire_leases()


@shared_task
def keep_weights_current() -> None:
    reweighing.keep_weights_current()


@shared_task
def count_dashboards() -> None:
    # Commands import this module too, and shouldn't wait for the admin to load.
    from labeling.admin.counting import count_board

    count_wanted_boards(count_board)


@shared_task
def index_for_search() -> None:
    index_new_rows()


@shared_task
def steer_autopilots() -> None:
    autopilot.steer_autopilots()


@shared_task
def keep_evidence_current() -> None:
    report_changed_claims()
    keep_labelling()
