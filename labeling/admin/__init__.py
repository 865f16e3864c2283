"""The pages that leads use. Importing a module registers its pages, and this order is the navigation's."""

# ruff: noqa: F401, I001
from labeling.admin import overview
from labeling.admin import rounds
from labeling.admin import learner
from labeling.admin import autopilot
from labeling.admin import queues
from labeling.admin import reviews
from labeling.admin import solutions
from labeling.admin import solution
from labeling.admin import reports
from labeling.admin import problems
from labeling.admin import imports
from labeling.admin import resplitting
from labeling.admin import generating
from labeling.admin import scorers
from labeling.admin import adjudication
from labeling.admin import evidence
from labeling.admin import gold
from labeling.admin import gold_editing
from labeling.admin import gold_sources
from labeling.admin import standings
from labeling.admin import attempts
from labeling.admin import dashboards
from labeling.admin import evaluation
from labeling.admin import machines
from labeling.admin import people
from labeling.admin import invitations
from labeling.admin import configuring
from labeling.admin import jobs
