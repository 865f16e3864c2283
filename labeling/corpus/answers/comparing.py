"""Decides whether two values are the same answer. `wrong` needs a difference that no other reading explains."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from labeling.corpus.answers.expressions import Number
from labeling.corpus.answers.quantities import agreements_below_zero, compare_quantities
from labeling.corpus.answers.values import (
    UNORDERED,
    Clock,
    Equation,
    Grade,
    Group,
    Infinity,
    Numeral,
    Quantity,
    Unread,
    Value,
    Words,
    canonical,
    proportions,
)

# Within each set, different words never mean the same.
EXCLUSIVE_WORDS = [
    set(words.split())
    for words in [
        "yes no",
        "even odd neither",
        "positive negative",
        "valid invalid",
        "north south east west northeast northwest southeast southwest",
        "monday tuesday wednesday thursday friday saturday sunday",
        "january february march april may june july august september october november december",
        "circle ellipse parabola hyperbola line point plane sphere cylinder cone",
        "red orange yellow green blue purple black white",
    ]
]


def compare(answer: Value, reference: Value, problem: str) -> Grade:
    try:
        return _compare(answer, reference, problem)
    except OverflowError:  # a vast whole number met an irrational one
        return "unknown"


def _compare(answer: Value, reference: Value, problem: str) -> Grade:
    match answer, reference:
        case _ if answer == reference:
            return "right"
        case (Unread(), _) | (_, Unread()):
            return "unknown"
        case Quantity(), Quantity():
            return compare_quantities(answer, reference, problem)
        case Group(), Group():
            return _compare_groups(answer, reference, problem)
        case Equation(), Equation():
            return _compare_equations(answer, reference, problem)
        case Words(), Words():
            return _compare_words(answer.text, reference.text, problem)
        case Clock(), Clock():
            return _compare_clocks(answer, reference)
    return _compare_kinds(answer, reference, problem) or _compare_kinds(reference, answer, problem) or "unknown"


def _compare_kinds(one: Value, other: Value, problem: str) -> Grade | None:
    match one, other:
        case Equation(solved=Quantity() as solved), Quantity():
            return compare(solved, other, problem)
        case Numeral(), Numeral() | Quantity():
            return _compare_numerals(one, other)
        case Clock(minute=0), Quantity() if other.values[0] == one.hour:
            return "right"
        case Group(shape="list"), Quantity() | Group() | Words():
            grades = {compare(item, other, problem) for item in one.items}
            unsure = "unknown" in grades or _may_be_parts(one, other)
            return "right" if grades == {"right"} else "unknown" if unsure else "wrong"
        case Group(shape="()" | "[]" | "(]" | "[)"), Quantity() if not other.values[0].imag and not other.variables:
            return "wrong" if all(compare(item, other, problem) == "wrong" for item in one.items) else "unknown"
        case Infinity(), Quantity() | Infinity():
            return "wrong"
        case Words(text="no solution" | "none"), Quantity():
            return "unknown" if other.values[0] == 0 else "wrong"
    return None


def _may_be_parts(listed: Group, whole: Value) -> bool:
    """As in "2 hours and 30 minutes" against 150, or "4 blue and 6 red" against 10."""
    parts = [item for item in listed.items if isinstance(item, Quantity)]
    has_labels = any(part.unit for part in parts) or len({part.name for part in parts}) > 1
    return has_labels or (isinstance(whole, Quantity) and sum(part.values[0] for part in parts) == whole.values[0] != 0)


def _compare_equations(answer: Equation, reference: Equation, problem: str) -> Grade:
    if canonical(replace(answer, solved=None)) == canonical(replace(reference, solved=None)):
        agreements = (
            agreements_below_zero(answer.solved, reference.solved) if answer.solved and reference.solved else []
        )
        return "right" if all(agreements) else "unknown"
    if answer.solved and reference.solved and answer.solved.variables == reference.solved.variables:
        return compare(answer.solved, reference.solved, problem)
    same_letters = answer.difference.variables == reference.difference.variables
    return "wrong" if same_letters and answer.polynomial and reference.polynomial else "unknown"


def _compare_groups(answer: Group, reference: Group, problem: str) -> Grade:
    shapes = {answer.shape, reference.shape}
    if len(shapes) == 1 and answer.shape in UNORDERED:
        grade = _compare_unordered(answer, reference, problem)
        return "unknown" if grade == "wrong" and "union" in shapes and (_joins(answer) or _joins(reference)) else grade
    if "union" in shapes:
        union, other = (answer, reference) if answer.shape == "union" else (reference, answer)
        return "wrong" if len(other.shape) == 2 and not _joins(union) else "unknown"
    if len(answer.items) != len(reference.items):
        return "wrong" if len(shapes) == 1 else "unknown"
    in_order = _all_of(compare(*pair, problem) for pair in zip(answer.items, reference.items, strict=True))
    if "list" in shapes and in_order == "wrong":
        return "wrong" if _compare_unordered(answer, reference, problem) == "wrong" else "unknown"
    if "ratio" in shapes and in_order == "wrong":
        return "unknown" if _proportions(answer) == _proportions(reference) else "wrong"
    if len(shapes) == 1 or in_order != "right":
        return in_order
    if len(answer.items) > 2 or shapes == {"list", "()"}:
        return "right"
    return "wrong" if "list" not in shapes and _finite_brackets(answer) != _finite_brackets(reference) else "unknown"


def _compare_unordered(answer: Group, reference: Group, problem: str) -> Grade:
    table = [[compare(mine, theirs, problem) for theirs in reference.items] for mine in answer.items]
    lines = [*table, *zip(*table, strict=True)]
    grade = _all_of("right" if "right" in line else "unknown" if "unknown" in line else "wrong" for line in lines)
    repeats_differ = any(line.count("right") > 1 for line in lines) and canonical(answer) != canonical(reference)
    return "unknown" if grade == "right" and repeats_differ else grade


def _all_of(grades: Iterable[Grade]) -> Grade:
    seen = set(grades)
    return "wrong" if "wrong" in seen else "unknown" if "unknown" in seen else "right"


def _finite_brackets(interval: Group) -> list[str]:
    return [mark for mark, end in zip(interval.shape, interval.items, strict=False) if not isinstance(end, Infinity)]


def _proportions(ratio: Group) -> list[Number]:
    return proportions([item.values[0] for item in ratio.items if isinstance(item, Quantity)])


def _joins(union: Group) -> bool:
    """Whether parts of a union may touch or overlap, so that it could be written with fewer."""
    spans = []
    for part in union.items:
        if not isinstance(part, Group) or len(part.shape) != 2 or len(part.items) != 2:
            return True
        spans.append((_position(part.items[0]), _position(part.items[1]), part.shape))
    return any(
        low <= next_low and (next_low < high or (next_low == high and shape[1] + next_shape[0] != ")("))
        for (low, high, shape), (next_low, _, next_shape) in permutations(spans, 2)
    )


def _position(end: Value) -> Fraction | float:
    return end.values[0].real if isinstance(end, Quantity) else float("inf") * getattr(end, "sign", 1)


def _compare_numerals(numeral: Numeral, other: Numeral | Quantity) -> Grade:
    if isinstance(other, Quantity):
        if canonical(other) == numeral.digits:
            return "right"
        other = Numeral(canonical(other), 10)
    try:
        return "unknown" if int(numeral.digits, numeral.base) == int(other.digits, other.base) else "wrong"
    except ValueError:  # a digit that its base does not have
        return "wrong" if numeral.base == other.base else "unknown"


def _compare_clocks(answer: Clock, reference: Clock) -> Grade:
    if canonical(answer) == canonical(reference):
        return "wrong" if {answer.half, reference.half} == {"am", "pm"} else "right"
    may_be_ratios = not (answer.half and reference.half)
    same_ratio = answer.minute and answer.hour * reference.minute == reference.hour * answer.minute
    return "unknown" if may_be_ratios and same_ratio else "wrong"


def _compare_words(answer: str, reference: str, problem: str) -> Grade:
    if answer.replace(" ", "") == reference.replace(" ", ""):
        return "right"
    if any({answer, reference} <= words for words in EXCLUSIVE_WORDS):
        return "wrong"
    if answer in reference or reference in answer:
        return "unknown"
    # Free text has synonyms. Two names that the problem itself tells apart do not.
    names = set(re.findall(r"\b[A-Z][a-z]++", problem))
    return "wrong" if {answer.capitalize(), reference.capitalize()} <= names else "unknown"
