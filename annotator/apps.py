"""Registers the site with Django."""

from importlib import import_module

from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        import_module("annotator.celery")
        connection_created.connect(_tune_postgresql)


def _tune_postgresql(connection: BaseDatabaseWrapper, **_: object) -> None:
    """It would spend longer compiling a query than running it, and its parallel workers read far past one page."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off; SET parallel_setup_cost = 10000")
