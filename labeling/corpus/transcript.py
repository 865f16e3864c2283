"""A problem and its solution as the plain text that a reward model reads, in training and in scoring alike."""

from collections.abc import Mapping, Sequence
from typing import Any

BREAK = "\n\n"

Context = Sequence[Mapping[str, Any]]


def with_options(problem: str, options: Sequence[str]) -> str:
    return "\n".join([problem, *options])


def lead_in(context: Context, step: int) -> str:
    """The unrated messages that came just before a step, without which its label would make no sense."""
    messages = [_shown(message) for message in context if message["before"] == step]
    return BREAK.join([*messages, "[assistant]\n"]) if messages else ""


def with_context(steps: list[str], context: Context) -> list[str]:
    return [lead_in(context, index) + step for index, step in enumerate(steps)] if context else steps


def _shown(message: Mapping[str, Any]) -> str:
    speaker = " ".join(filter(None, [message["role"], message.get("name")]))
    return f"[{speaker}]\n{message.get('content') or ''}"


def context_by_step(context: Context, step_count: int) -> list[list[Mapping[str, Any]]]:
    """The messages before each step, and then those after the last."""
    places: list[list[Mapping[str, Any]]] = [[] for _ in range(step_count + 1)]
    for message in context:
        places[min(message["before"], step_count)].append(message)
    return places
