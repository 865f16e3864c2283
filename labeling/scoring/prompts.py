"""Asking a model to solve a problem, and the settings that say how."""

from typing import Annotated, Any

from msgspec import Meta

from labeling.corpus.images import load_images
from labeling.corpus.models import Problem
from labeling.corpus.transcript import with_options
from labeling.endpoints import protocol
from labeling.errors import Refused
from labeling.jobs.models import TokenCount

PLACEHOLDER = "{problem}"
DEFAULT_PROMPT = (
    "{problem}\n\nSolve this step by step, with a blank line between steps. Put the final answer in \\boxed{}."
)
LONG_TEXT = 20_000

ModelName = Annotated[str, Meta(description="One of those that the operator has listed, as SERVER/MODEL.")]
Prompt = Annotated[str, Meta(max_length=LONG_TEXT, description="The problem takes the place of {problem}.")]
SystemPrompt = Annotated[str, Meta(max_length=LONG_TEXT)]
MaxTokens = Annotated[protocol.MaxTokens, Meta(description="A reply that reaches this is cut off, and has no grade.")]
TokenBudget = Annotated[
    TokenCount | None,
    Meta(description="The job pauses before it would spend more. Empty takes the site's default."),
]


def check_prompt(prompt: str) -> None:
    if PLACEHOLDER not in prompt:
        raise Refused(f"The prompt must hold {PLACEHOLDER}, where the problem goes.")


def pose(problem: Problem, prompt: str, system_prompt: str) -> list[dict[str, Any]]:
    """The messages. It reads the problem's pictures from the database."""
    # Not str.format: prompts about mathematics are full of braces.
    content: Any = prompt.replace(PLACEHOLDER, with_options(problem.text, problem.options))
    if problem.images:
        urls = load_images(problem.project_id, problem.images).values()
        content = [
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
            {"type": "text", "text": content},
        ]
    system = [{"role": "system", "content": system_prompt}] if system_prompt else []
    return [*system, {"role": "user", "content": content}]
