"""Comparing two numbers or expressions, which may differ in unit, scale or rounding."""

import re
from fractions import Fraction

from labeling.corpus.answers.expressions import Number, same_number
from labeling.corpus.answers.units import PERCENT, UNITS, Unit, sizes_like
from labeling.corpus.answers.values import (
    Grade,
    Quantity,
)

_ASKS_TO_ROUND = re.compile(r"nearest (?:whole|integer|dollar|degree|percent|foot|inch|mile|minute|hour|year)")
_ASKS_FOR_HUNDREDTHS = re.compile(r"(?:what|as a|in|many|nearest) percent|percentage|probability|cents", re.IGNORECASE)
_ASKS_IN_MULTIPLES = re.compile(r"\b(?:in|many|number of) (dozen|hundred|thousand|million|billion)s?\b", re.IGNORECASE)


def compare_quantities(answer: Quantity, reference: Quantity, problem: str) -> Grade:
    if answer.variables or reference.variables:
        return _compare_expressions(answer, reference)
    mine, theirs = answer.values[0], reference.values[0]
    if answer.unit and reference.unit and answer.unit != reference.unit:
        if answer.unit.dimension != reference.unit.dimension:
            is_rate_of_it = answer.unit.dimension.partition("/")[0] == reference.unit.dimension
            return "right" if is_rate_of_it and same_number(mine, theirs) else "unknown"
        if same_number(mine * answer.unit.size, theirs * reference.unit.size):
            return "right"
        converted = mine * answer.unit.size / reference.unit.size
        return "unknown" if _is_rounding(converted, 1, theirs, 1) else "wrong"
    if same_number(mine, theirs):
        is_renamed = answer.name and reference.name and answer.name != reference.name
        return "unknown" if is_renamed or _has_unasked_multiple(answer, reference, problem) else "right"
    if answer.unit != reference.unit:
        labelled, bare = (answer, reference) if answer.unit else (reference, answer)
        if grade := _compare_converted(labelled, bare):
            return grade
    elif not answer.unit and _may_be_percent(mine, theirs, problem):
        return "unknown"
    if _may_be_written_out(mine, theirs, problem):
        return "unknown"
    is_unrounded = answer.places and not reference.places and abs(Fraction(mine.real - theirs.real)) < 1
    if is_unrounded and _ASKS_TO_ROUND.search(problem):
        return "unknown"
    return "unknown" if _is_rounding(mine, answer.places, theirs, reference.places) else "wrong"


def _compare_converted(labelled: Quantity, bare: Quantity) -> Grade | None:
    """The bare number may be the same amount in another unit: 2 hours against 120."""
    unit = labelled.unit or Unit("", Fraction(1))
    amount, number = labelled.values[0] * unit.size, bare.values[0]
    if unit.dimension == "count":
        if same_number(amount, number):
            return "right"
        places = labelled.places + 2 if unit == PERCENT else 0
        return "unknown" if _is_rounding(amount, places, number, bare.places) else None
    return "unknown" if any(same_number(amount / size, number) for size in sizes_like(unit)) else None


def _multiples_asked_for(problem: str) -> set[Unit]:
    return {UNITS[word.lower()] for word in _ASKS_IN_MULTIPLES.findall(problem)}


def _has_unasked_multiple(answer: Quantity, reference: Quantity, problem: str) -> bool:
    """5 million is 5 only where the problem asks in millions."""
    unit = answer.unit or reference.unit
    if not unit or answer.unit == reference.unit or unit.dimension != "count" or unit == PERCENT:
        return False
    return unit not in _multiples_asked_for(problem)


def _may_be_written_out(one: Number, other: Number, problem: str) -> bool:
    """Where the problem asks in millions, 5,000,000 may be its 5."""
    sizes = (unit.size for unit in _multiples_asked_for(problem))
    return any(same_number(one * size, other) or same_number(one, other * size) for size in sizes)


def _may_be_percent(one: Number, other: Number, problem: str) -> bool:
    return (one * 100 == other or other * 100 == one) and bool(_ASKS_FOR_HUNDREDTHS.search(problem))


def _is_rounding(one: Number, one_places: int, other: Number, other_places: int) -> bool:
    """Whether the shorter decimal is the other number, rounded or cut short."""
    if one_places == other_places or one.imag or other.imag:
        return False
    if not one_places or 0 < other_places < one_places:
        one, one_places, other = other, other_places, one
    short, full = (Fraction(number.real) * Fraction(10) ** one_places for number in (one, other))
    return abs(short - full) <= Fraction(1, 2) or (abs(short) >= 10 and short == int(full))


def _compare_expressions(answer: Quantity, reference: Quantity) -> Grade:
    # Forms that agree on one side of zero only are the same if the problem keeps to that side.
    below_zero = agreements_below_zero(answer, reference)
    if all(map(same_number, answer.values, reference.values)):
        return "right" if all(below_zero) else "unknown"
    if answer.variables == reference.variables:
        return "unknown" if any(below_zero) or _may_differ_in_domain(answer, reference) else "wrong"
    # Other letters may be other names, a constant of integration, or a unit as in 20L.
    extra = answer.variables ^ reference.variables
    renamed = answer.variables - reference.variables and reference.variables - answer.variables
    return "unknown" if renamed or any(letter.isupper() or letter in UNITS for letter in extra) else "wrong"


def agreements_below_zero(answer: Quantity, reference: Quantity) -> list[bool]:
    if answer.variables != reference.variables:
        return []
    pairs = zip(answer.below_zero, reference.below_zero, strict=True)
    return [same_number(mine, theirs) for mine, theirs in pairs if mine is not None and theirs is not None]


def _may_differ_in_domain(answer: Quantity, reference: Quantity) -> bool:
    """Two forms of a root can differ in sign at points outside the range that the problem has in mind."""
    pairs = list(zip(answer.values, reference.values, strict=True))
    only_in_sign = all(same_number(mine, theirs) or same_number(mine, -theirs) for mine, theirs in pairs)
    return only_in_sign and any(
        mine.imag or (isinstance(mine - theirs, complex) and same_number(mine, theirs)) for mine, theirs in pairs
    )
