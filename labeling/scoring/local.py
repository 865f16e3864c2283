"""A Hugging Face token-classification model, run in this process. It needs the `torch` extra."""

import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from typing import Annotated, Any, Literal

import msgspec
from django.conf import settings as site
from msgspec import Meta, Struct

from labeling.batches import batched
from labeling.corpus.models import Scorer
from labeling.corpus.transcript import BREAK, with_context, with_options
from labeling.endpoints.client import Client
from labeling.errors import Refused
from labeling.projects.models import Project
from labeling.scoring.encoding import Encoded, encode, longest_input
from labeling.scoring.interface import CANNOT_SEE, Candidate, Kind, Outcome

# Sorted by length together, so that a batch holds little padding.
SOLUTIONS_A_WINDOW = 256
# The web server's threads share one model, and a tokenizer serves one thread at a time.
_IN_USE = threading.Lock()


class Settings(Struct, forbid_unknown_fields=True):
    # A folder, where a relative one is inside the data folder, or a name on the hub.
    model: Annotated[str, Meta(min_length=1)]
    separator: Annotated[str, Meta(min_length=1)] = BREAK
    correct_column: Annotated[int, Meta(ge=0)] = 1
    # A model of outcomes judges the whole solution. Its last step gets that score, and the others 1.
    labels: Literal["steps", "outcome"] = "steps"
    batch_tokens: Annotated[int, Meta(ge=1)] = 8192
    # What train_prm made it from.
    training: dict[str, Any] = {}


def require_torch() -> None:
    if not all(map(find_spec, ["torch", "transformers", "accelerate"])):
        raise Refused("This needs PyTorch and transformers. Install Stepmark's extra: pip install '.[torch]'")


def load_pretrained(source: str, **options: Any) -> tuple[Any, Any, set[str]]:
    """The model, its tokenizer, and the names of the weights that its files lack."""
    require_torch()
    from transformers import AutoModelForTokenClassification, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = AutoModelForTokenClassification.from_pretrained(
            source, trust_remote_code=False, output_loading_info=True, **options
        )
        return model, AutoTokenizer.from_pretrained(source, trust_remote_code=False), set(report["missing_keys"])
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Refused(f"{source} can't be loaded as a token-classification model: {cause}") from error


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    require_torch()
    import torch

    folder, device = site.DATA_DIR / name, torch.accelerator.current_accelerator(check_available=True)
    options = {"dtype": "auto", "device_map": "auto"} if device else {"dtype": "float32"}
    model, tokenizer, missing = load_pretrained(str(folder) if folder.is_dir() else name, **options)
    if missing:
        raise Refused(f"{name} has no trained token classifier, so its scores would be random. train_prm makes one.")
    return model.eval(), tokenizer


def check(project: Project, settings: Settings) -> None:
    with _IN_USE:
        model, _ = _load(settings.model)
    if settings.correct_column >= model.config.num_labels:
        raise Refused(f"The model has {model.config.num_labels} labels, and `correct_column` counts them from 0.")


def score(scorer: Scorer, candidates: Iterable[Candidate], client: Client) -> Iterator[list[Outcome]]:
    settings = msgspec.convert(scorer.settings, Settings)
    for window in batched(candidates, SOLUTIONS_A_WINDOW):
        with _IN_USE:
            model, tokenizer = _load(settings.model)
            encoded = [(it, _encode(tokenizer, it, settings)) for it in window if not it.problem.images]
        longest = longest_input(model)
        too_long = f"It is longer than the model's {longest:,} tokens."
        yield [Outcome(it, None, CANNOT_SEE) for it in window if it.problem.images]
        yield [Outcome(it, None, too_long) for it, tokens in encoded if len(tokens.ids) > longest]
        fitting = sorted((pair for pair in encoded if len(pair[1].ids) <= longest), key=lambda pair: -len(pair[1].ids))
        while fitting:
            size = max(settings.batch_tokens // len(fitting[0][1].ids), 1)
            batch, fitting = fitting[:size], fitting[size:]
            rated = _classify(model, [tokens for _, tokens in batch], settings.correct_column)
            yield [
                Outcome(it, [1.0] * (len(it.steps) - len(scores)) + scores)
                for (it, _), scores in zip(batch, rated, strict=True)
            ]


def _encode(tokenizer: Any, candidate: Candidate, settings: Settings) -> Encoded:
    problem = with_options(candidate.problem.text, candidate.problem.options)
    steps = with_context(candidate.steps, candidate.context)
    return encode(
        tokenizer, problem, [BREAK.join(steps)] if settings.labels == "outcome" else steps, settings.separator
    )


def _classify(model: Any, batch: list[Encoded], column: int) -> list[list[float]]:
    import torch

    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(it.ids) for it in batch], batch_first=True)
    mask = torch.arange(ids.shape[1]) < torch.tensor([[len(it.ids)] for it in batch])
    with _IN_USE, torch.inference_mode():
        logits = model(input_ids=ids.to(model.device), attention_mask=mask.long().to(model.device)).logits.float().cpu()
    chances = logits.sigmoid() if logits.shape[-1] == 1 else logits.softmax(-1)
    return [chances[row, it.ends, column].tolist() for row, it in enumerate(batch)]


KIND = Kind("Local Hugging Face model", Settings, score, check)
