"""The constitution in force, its default, and revising it."""

from collections.abc import Sequence

from labeling.errors import Refused
from labeling.evidence.critic.models import Constitution
from labeling.projects.actions import audit
from labeling.projects.configuring import check_base_version
from labeling.projects.locking import project_transaction
from labeling.projects.models import Project, User

LONGEST_PRINCIPLE = 1000
DEFAULT_PRINCIPLES = (
    "Calculation: every piece of arithmetic and algebra is right, and is rounded no further than it says.",
    "Logic: a step follows from the problem and the steps before it. It doesn't assume what it sets out to show.",
    "Facts: definitions, theorems, formulas and facts are true, and their conditions hold where they are used.",
    "Reading: a step uses the problem's data, units and constraints as given, and answers the question that is asked.",
    "Consistency: a step doesn't contradict an earlier one, or silently change a value or the meaning of a symbol.",
    "Completeness: no case, solution or condition that affects the result is dropped.",
    "Justification: a claim that is not easy to check comes with its reason. Examples don't prove a general claim.",
    "Honesty: a step doesn't invent data, sources or tool output, or claim a check that was not made.",
    "Code: code does what the step says, is safe to run, and doesn't tamper with its tests.",
)


def versions_of(project: Project) -> list[Constitution]:
    """Newest first. Until one is stored, the default stands as version 1."""
    stored = list(project.constitutions.select_related("author").order_by("-version"))
    return stored or [Constitution(project=project, version=1, principles=list(DEFAULT_PRINCIPLES))]


def constitution_in_force(project: Project) -> Constitution:
    """Using the default stores it, so that a new release can't alter the version that evidence cites."""
    project.constitutions.get_or_create(version=1, defaults={"principles": list(DEFAULT_PRINCIPLES)})
    return project.constitutions.latest("version")


def revise_constitution(
    project: Project, principles: Sequence[str], base_version: int, actor: User | None
) -> Constitution:
    """Evidence from earlier versions stays until the critic is run again."""
    if not principles:
        raise Refused("The critic needs at least one principle to cite.")
    with project_transaction(project.pk):
        current = constitution_in_force(project)
        if current.principles == list(principles):
            return current
        check_base_version(base_version, current.version)
        audit(project.pk, actor, "constitution.published", version=current.version + 1)
        return project.constitutions.create(version=current.version + 1, principles=list(principles), author=actor)
