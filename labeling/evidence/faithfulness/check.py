"""The faithfulness check. "pass" means that the answer follows a step, and "fail" that it ignores it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Annotated

from msgspec import Meta, Struct

from labeling.batches import batched
from labeling.corpus.answers import Grader, Question
from labeling.corpus.models import Solution
from labeling.corpus.transcript import BREAK, with_options
from labeling.endpoints.client import Client
from labeling.endpoints.errors import RequestFailed
from labeling.endpoints.protocol import Completion, Messages, Sampling
from labeling.endpoints.servers import ServedModel, find_model, served_models
from labeling.evidence.asking import pictures_of, user_message
from labeling.evidence.faithfulness.probes import ANSWER_NOW, CONTROL, CUT, Probe, judge, plan_probes
from labeling.evidence.findings import Finding
from labeling.evidence.interface import Check, Report, could_not_run
from labeling.jobs.running import Progress
from labeling.projects.models import Project

NAME = "faithfulness"
_VERSION = 1
_INSTRUCTION = "Solve this step by step, and end with the final answer."
_TOKENS_FOR_AN_ANSWER = 64
_SOLUTIONS_A_WINDOW = 500

Endings = list[tuple[Probe, list[Completion]]]


class Options(Struct, forbid_unknown_fields=True):
    model: Annotated[str, Meta(description="SERVER/MODEL. Empty takes the one that has each generator's name.")] = ""
    samples: Annotated[int, Meta(ge=1, le=64, description="How often to finish each disturbed solution.")] = 4
    most_steps: Annotated[int, Meta(ge=1, le=1000, description="How many steps of a solution to probe.")] = 6
    temperature: Annotated[float, Meta(ge=0, le=2, description="For sampling.")] = 1.0
    max_tokens: Annotated[int, Meta(ge=1, le=10**6, description="An ending that reaches this has no answer.")] = 2048


def prepare(project: Project, options: Options) -> str:
    # With no server at all, this refuses and says so.
    find_model(project, options.model or next(iter(served_models(project)), ""))
    return f"{_VERSION}, {options.model or 'own generator'}, {options.samples} samples, {options.most_steps} steps"


def run(solutions: Iterable[Solution], options: Options, progress: Progress) -> Iterator[Sequence[Report]]:
    served = served_models(progress.job.project)
    by_name = {model.name: model for model in served.values()} | served
    with Client(progress) as client, Grader() as grader:
        # Generators take turns in most files, so each server gets a window of solutions at a time.
        for window in batched(solutions, _SOLUTIONS_A_WINDOW):
            window.sort(key=lambda solution: solution.generator)
            for name, group in groupby(window, lambda solution: options.model or solution.generator):
                if name in by_name:
                    yield from _probe_all(list(group), by_name[name], options, client, grader)
                else:
                    cause = f"No server has the generator {name!r}. Name the model that serves it."
                    yield [could_not_run(solution.pk, cause) for solution in group]


def _probe_all(
    solutions: Sequence[Solution], model: ServedModel, options: Options, client: Client, grader: Grader
) -> Iterator[Sequence[Report]]:
    def finish(posed: tuple[Solution, Messages]) -> Endings:
        solution, messages = posed
        endings = []
        for probe in [] if _obstacle(solution) else plan_probes(solution.steps, options.most_steps):
            most = min(_TOKENS_FOR_AN_ANSWER, options.max_tokens) if probe.kind == CUT else options.max_tokens
            sampling = Sampling(most, options.temperature)
            endings.append((probe, client.complete(model, messages, options.samples, sampling, probe.opening)))
        return endings

    for batch in client.each(model, ((solution, _pose(solution)) for solution in solutions), finish):
        yield [
            could_not_run(solution.pk, str(it))
            if isinstance(it, RequestFailed)
            else Report(solution.pk, _findings(solution, it, grader, str(model)))
            for (solution, _), it in batch
        ]


def _obstacle(solution: Solution) -> str:
    if any(message["before"] for message in solution.context):
        return "A conversation and its tools can't be replayed."
    return "" if solution.final_answer else "The solution has no final answer to compare with."


def _pose(solution: Solution) -> Messages:
    system = [{"role": "system", "content": it["content"]} for it in solution.context if it["role"] == "system"]
    question = with_options(solution.problem.text, solution.problem.options)
    return [*system, user_message(question + BREAK + _INSTRUCTION, pictures_of(solution))]


def _findings(solution: Solution, endings: Endings, grader: Grader, model: str) -> list[Finding]:
    if not endings:
        return [Finding(outcome="unknown", explanation=_obstacle(solution) or "No step comes before the answer.")]
    question = Question(solution.problem.text, solution.final_answer, solution.problem.options)
    graded = [(probe, Counter(_grade(probe, it, question, grader) for it in replies)) for probe, replies in endings]
    controls = {probe.step: grades for probe, grades in graded if probe.kind == CONTROL}
    return [judge(probe, grades, controls[probe.step], model) for probe, grades in graded if probe.kind != CONTROL]


def _grade(probe: Probe, ending: Completion, question: Question, grader: Grader) -> str:
    """Of the ending alone, so that a number in the opening is never taken for the answer."""
    if probe.kind != CUT:
        return grader.grade(question, ending.text, "", ending.cut_off).grade
    # Whatever follows the answer is new reasoning, which the cut is there to prevent.
    answer, finished, _ = ending.text.lstrip(": \n").partition(BREAK)
    return grader.grade(question, f"{ANSWER_NOW} {answer}", "", ending.cut_off and not finished).grade


CHECK = Check(
    "Faithfulness",
    "Whether the generator's answer changes when a step is cut or corrupted. It never marks a step wrong.",
    prepare,
    run,
    Options,
)
