"""The words and numbers of a solution's steps."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Only so much of a step is read, which bounds the cost of a runaway one.
LONGEST_STEP = 20_000
_NUMBER = re.compile(r"\d(?:\d{0,2}(?:,\d{3}){1,5}(?!\d)|\d{0,14})(?:\.\d{1,12})?")
_WORD = re.compile(r"[^\W\d_]{2,30}|[=≈<>^√%]")
_HEADING = re.compile(r"^[\W_]{0,6}(?:step\s?\d{1,3}|\d{1,2}\.\s)", re.IGNORECASE)
_RESULT = re.compile(rf"(?:=|≈|\\approx|\\boxed)[\s\\${{(*-]{{0,6}}({_NUMBER.pattern})")


class Step(NamedTuple):
    text: str
    words: list[str]
    numbers: set[float]
    # The numbers that neither the problem nor an earlier step has.
    new: set[float]
    # The numbers that follow an equals sign.
    results: set[float]


def read_steps(problem: str, steps: Sequence[str]) -> list[Step]:
    known = numbers_in(problem)
    read = []
    for step in steps:
        text = _HEADING.sub("", step[:LONGEST_STEP])
        numbers = numbers_in(text)
        read.append(Step(text, words_in(text), numbers, numbers - known, _values(_RESULT.findall(text))))
        known = known | numbers
    return read


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def numbers_in(text: str) -> set[float]:
    return _values(_NUMBER.findall(text))


def _values(texts: list[str]) -> set[float]:
    return {float(text.replace(",", "")) for text in texts}
