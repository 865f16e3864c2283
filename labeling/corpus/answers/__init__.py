"""Finds a solution's final answer and grades it against the reference. Free of Django."""

from labeling.corpus.answers.assessing import GRADER_VERSION, Assessment, Grader, Question, assess
from labeling.corpus.answers.finding import reference_in
from labeling.corpus.answers.notation import has_broken_escape
from labeling.corpus.answers.values import Grade

__all__ = ["GRADER_VERSION", "Assessment", "Grade", "Grader", "Question", "assess", "has_broken_escape", "reference_in"]
