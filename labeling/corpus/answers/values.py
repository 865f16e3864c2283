"""The kinds of value that an answer can have, and the canonical form of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from labeling.corpus.answers.expressions import Number
from labeling.corpus.answers.units import PERCENT, Unit

Grade = Literal["right", "wrong", "unknown"]


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number or an expression, known by its values at a few points."""

    values: tuple[Number, ...]
    variables: frozenset[str] = frozenset()
    places: int = 0  # digits after the point, if it was written as a decimal and so may have been rounded
    unit: Unit | None = None
    name: str = ""  # the x of "x = 5"
    below_zero: tuple[Number | None, ...] = ()  # with each variable negative in turn, where that gives a real number


@dataclass(frozen=True, slots=True)
class Equation:
    difference: Quantity  # left side minus right side
    solved: Quantity | None  # the right side, if the left is only a name
    polynomial: bool


@dataclass(frozen=True, slots=True)
class Group:
    """A tuple or interval (its shape is its brackets), or a "list", "union", "ratio" or "matrix" of rows."""

    shape: str
    items: tuple["Value", ...]


@dataclass(frozen=True, slots=True)
class Numeral:
    digits: str
    base: int


@dataclass(frozen=True, slots=True)
class Clock:
    hour: int
    minute: int
    half: str  # "am", "pm", or "" when not stated


@dataclass(frozen=True, slots=True)
class Infinity:
    sign: int


@dataclass(frozen=True, slots=True)
class Words:
    text: str


@dataclass(frozen=True, slots=True)
class Unread:
    """Notation that was not understood here. If it is `symbolic`, Math-Verify may understand it."""

    text: str
    symbolic: bool = False


Value = Quantity | Equation | Group | Numeral | Clock | Infinity | Words | Unread
UNORDERED = ("list", "union")


def canonical(value: Value, *, in_percent: bool = False) -> str:
    """A spelling that equal values share. `in_percent` says that a bare 25 would mean 25%."""
    match value:
        case Quantity():
            return _canonical_quantity(value, in_percent)
        case Equation(solved=Quantity() as solved):
            return canonical(solved)
        case Equation(difference=Quantity(values=values)):
            return f"equation({','.join(map(_spell, proportions(values)))})"
        case Group(shape=shape, items=items):
            parts = [canonical(item, in_percent=in_percent) for item in items]
            opener, closer = (shape[0], shape[1]) if len(shape) == 2 else (f"{shape}(", ")")
            return opener + ",".join(sorted(parts) if shape in UNORDERED else parts) + closer
        case Numeral():
            return value.digits
        case Clock():
            return f"{value.hour % 12 or 12}:{value.minute:02}"
        case Infinity():
            return "infinity" if value.sign > 0 else "-infinity"
        case _:
            return value.text


def proportions(numbers: Sequence[Number]) -> list[Number]:
    """The numbers, scaled so that the first that isn't zero is one."""
    scale = next((number for number in numbers if number), Fraction(1))
    try:
        return [number / scale for number in numbers]
    except (OverflowError, ZeroDivisionError):  # a fraction beyond the range of floats met an irrational number
        return list(numbers)


def _canonical_quantity(quantity: Quantity, in_percent: bool) -> str:
    if quantity.variables:
        return f"{''.join(sorted(quantity.variables))}->{','.join(map(_spell, quantity.values))}"
    number, unit = quantity.values[0], quantity.unit
    if unit and unit.dimension == "count" and unit.size != 12 and not (unit == PERCENT and in_percent):
        number *= unit.size
    return _spell(number)


def _spell(number: Number) -> str:
    if isinstance(number, Fraction):
        return str(number)
    if number.imag:
        return f"{number.real + 0:.10g}{number.imag:+.10g}i"
    if not math.isfinite(number.real):
        return str(number.real)
    nearest = Fraction(number.real).limit_denominator(1000)
    return str(nearest) if abs(nearest - number.real) <= abs(number.real) * 1e-13 else f"{number.real:.10g}"
