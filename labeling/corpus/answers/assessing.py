"""Gives a solution its final answer, that answer's canonical form, and a grade."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, Self

from labeling.corpus.answers.choices import Options, choice_in, letters_in, options_of
from labeling.corpus.answers.comparing import compare
from labeling.corpus.answers.finding import find_answer, reference_in
from labeling.corpus.answers.notation import has_broken_escape, is_damaged, plain, squeezed, with_decimal_comma
from labeling.corpus.answers.prose import Found, Sought
from labeling.corpus.answers.reading import LONGEST_ANSWER, read
from labeling.corpus.answers.symbolic import CheckerUnavailable, SymbolicChecker
from labeling.corpus.answers.units import DOWNWARD
from labeling.corpus.answers.values import (
    Clock,
    Equation,
    Grade,
    Group,
    Numeral,
    Quantity,
    Unread,
    Value,
    Words,
    canonical,
)

# Raise this whenever a change can alter a grade or a canonical form: `grade_answers` then grades again.
GRADER_VERSION = 3
LONGEST_CANONICAL = 200

_THOUSANDS = re.compile(r"(?<=\d)k$")
_NEXT_QUESTION = re.compile(r"\n[*#\[ ]{0,4}(?:Question|Problem|Q|Human|User)(?: ?\d{1,3})?[*\]]{0,2}:")
_DIGITS_AND_COMMAS = re.compile(r"\d++(?>(?:,\d++)+)")


class Question(NamedTuple):
    text: str
    reference: str | None = None
    options: Options = ()


class Assessment(NamedTuple):
    final_answer: str
    canonical: str
    grade: Grade
    pending: bool = False  # only Math-Verify can tell; until it has, the grade is unknown


_NO_ANSWER = Assessment("", "", "unknown")


def assess(
    question: Question, steps: Sequence[str] | str, stated_answer: str | None = "", cut_off: bool = False
) -> Assessment:
    """Grades without leaving this process. `stated_answer` is one that came apart from the text."""
    return _assess(question, steps, stated_answer, cut_off, None)


class Grader:
    """Grades as `assess` does, and asks Math-Verify about what remains. Use it in a `with` block, from one thread.

    If Math-Verify can't start, `failure` says why and the assessments that needed it stay `pending`.
    """

    def __init__(self, checker: SymbolicChecker | None = None) -> None:
        self._checker = checker or SymbolicChecker()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._checker.close()

    @property
    def failure(self) -> str | None:
        return self._checker.failure

    def grade(
        self, question: Question, steps: Sequence[str] | str, stated_answer: str | None = "", cut_off: bool = False
    ) -> Assessment:
        return _assess(question, steps, stated_answer, cut_off, self._checker)


def _assess(
    question: Question, steps: Sequence[str] | str, stated: str | None, cut_off: bool, checker: SymbolicChecker | None
) -> Assessment:
    if cut_off:
        return _NO_ANSWER
    reference = _bare_answer(question.reference) if question.reference else ""
    options = options_of(question.text, question.options)
    is_choice = bool(options or (reference and letters_in(reference)))
    if stated and stated.strip():
        found: Found | None = Found(_bare_answer(stated))
    else:
        text = steps if isinstance(steps, str) else "\n\n".join(steps)
        wants_words = bool(reference) and isinstance(read(reference), Words)
        found = find_answer(text, Sought(question.text, wants_words, is_choice, bool(reference) or is_choice))
    if not found:
        return _NO_ANSWER
    if is_choice:
        assessment = _assess_choice(found, reference, options, question.text, checker)
        if assessment.grade == "wrong" and question.options and _may_be_its_index(reference, assessment.canonical):
            return assessment._replace(grade="unknown")
    else:
        assessment = _assess_value(found, reference, question.text, checker)
    if assessment.grade == "wrong" and (
        _may_be_damaged(found, reference, question, steps) or _ran_on_from_a_right_answer(question, steps)
    ):
        return assessment._replace(grade="unknown")
    return assessment


@lru_cache(maxsize=1024)
def _bare_answer(given: str) -> str:
    is_worked = "oxed" in given or "\n" in given
    return ((is_worked and reference_in(given)) or given).strip(" \n") if given.strip() else ""


def _may_be_damaged(found: Found, reference: str, question: Question, steps: Sequence[str] | str) -> bool:
    ending = (steps if isinstance(steps, str) else "".join(steps[-1:]))[-LONGEST_ANSWER:]
    return is_damaged(found.text) or is_damaged(reference) or has_broken_escape(f"{question.reference} {ending}")


def _may_be_its_index(reference: str, letter: str) -> bool:
    """Beside a list of options, some files give the right one's place, counted from 0 or from 1."""
    return len(letter) == 1 and letter.isupper() and reference in {str(ord(letter) - ord("A") + it) for it in (0, 1)}


def _ran_on_from_a_right_answer(question: Question, steps: Sequence[str] | str) -> bool:
    """A model that isn't stopped goes on to invent another question, and the last answer is to that one."""
    text = steps if isinstance(steps, str) else "\n\n".join(steps)
    invented = _NEXT_QUESTION.search(text)
    return invented is not None and assess(question, text[: invented.start()]).grade == "right"


def _assess_value(found: Found, reference: str, problem: str, checker: SymbolicChecker | None) -> Assessment:
    grade: Grade = _compare_texts(found.text, reference, problem) if reference else "unknown"
    pending = False
    if reference and found.sure and grade == "unknown" and _suits_math_verify(read(found.text), read(reference)):
        try:
            grade = checker.compare(plain(found.text), plain(reference)) if checker else grade
            pending = not checker
        except CheckerUnavailable:
            pending = True
    if grade != "right" and not found.sure:
        return _NO_ANSWER
    if grade == "wrong" and _has_another_reading(found, reference, problem):
        grade = "unknown"
    in_percent = ("%" in found.text or "percent" in found.text or "%" in reference) and (
        "percent" in problem.lower() or "%" in problem
    )
    form = _canonical(reference if grade == "right" else found.text, in_percent)
    if grade == "wrong" and form == _canonical(reference, in_percent):  # 5 m must not vote with 5 cm
        form = _shortened(f"{form} as {squeezed(plain(found.text))}")
    return Assessment(found.text, form, grade, pending)


def _compare_texts(answer: str, reference: str, problem: str) -> Grade:
    if answer == reference:
        return "right"
    if answer.replace(",", ".") == reference.replace(",", "."):
        return "unknown"
    mine, theirs = read(answer), read(reference)
    grade = compare(mine, theirs, problem)
    if grade == "right" or type(mine) is type(theirs) is Quantity or max(len(answer), len(reference)) > LONGEST_ANSWER:
        return grade
    if squeezed(plain(answer)) == squeezed(plain(reference)):
        return "right"
    # 1,250 and 1,5 are one number to some writers, and two to others.
    if type(mine) is not type(theirs) and any(map(_DIGITS_AND_COMMAS.fullmatch, (answer, reference))):
        one_number = answer.replace(" ", "") == reference.replace(" ", "")
        return "right" if one_number else "unknown"
    return grade


def _has_another_reading(found: Found, reference: str, problem: str) -> bool:
    if found.in_prose and isinstance(read(reference), Group) and not isinstance(read(found.text), Group):
        return True
    rivals = found.rivals
    if _compare_texts(_THOUSANDS.sub("*1000", found.text), _THOUSANDS.sub("*1000", reference), problem) == "right":
        return True
    readings = product(*({text, with_decimal_comma(text)} for text in (found.text, reference)))
    others = (pair for pair in readings if pair != (found.text, reference))
    if any(_compare_texts(mine, theirs, problem) == "right" for mine, theirs in others):
        return True
    if DOWNWARD.search(found.text + " " + reference):
        rivals += (found.text.replace("-", "", 1) if "-" in found.text else f"-{found.text}",)
    return any(_compare_texts(rival, reference, problem) == "right" for rival in rivals)


def _suits_math_verify(answer: Value, reference: Value) -> bool:
    parts = [*_parts(answer), *_parts(reference)]
    unread = [part.symbolic for part in parts if isinstance(part, Unread)]
    misread_there = any(isinstance(part, Words | Clock | Numeral) for part in parts)
    both_equations = isinstance(answer, Equation) and isinstance(reference, Equation)
    is_relation = [
        any(isinstance(part, Unread) and "<" in part.text for part in _parts(side)) for side in (answer, reference)
    ]
    if any(is_relation) and Quantity in (type(answer), type(reference)):
        return False
    return (bool(unread) or both_equations) and all(unread) and not misread_there


def _parts(value: Value) -> list[Value]:
    return [part for item in value.items for part in _parts(item)] if isinstance(value, Group) else [value]


@lru_cache(maxsize=8192)
def _canonical(answer: str, in_percent: bool) -> str:
    return _shortened(letters_in(answer) or canonical(read(answer), in_percent=in_percent))


def _shortened(form: str) -> str:
    if len(form) <= LONGEST_CANONICAL:
        return form
    return f"{form[:100]}#{hashlib.sha256(form.encode(errors='replace')).hexdigest()}"


def _assess_choice(
    found: Found, reference: str, options: Mapping[str, str], problem: str, checker: SymbolicChecker | None
) -> Assessment:
    picked = choice_in(found.text, options)
    wanted = choice_in(reference, options) if reference else ""
    if not picked or (reference and not wanted):
        # The problem may only look like multiple choice, or the answer be a value that no option has.
        if reference and not letters_in(reference) and not letters_in(found.text):
            return _assess_value(found, reference, problem, checker)
        return Assessment(found.text, picked or _canonical(found.text, False), "unknown") if found.sure else _NO_ANSWER
    if picked == wanted:
        return Assessment(found.text, picked, "right")
    if not found.sure and (found.in_prose or not wanted):
        return _NO_ANSWER
    twins = picked in options and wanted in options and read(options[picked]) == read(options[wanted])
    rivalled = any(choice_in(rival, options) == wanted for rival in found.rivals)
    # A reference of several letters may mean that any one of them will do.
    differs = wanted and not twins and not rivalled and picked not in wanted
    return Assessment(found.text, picked, "wrong" if differs else "unknown")
