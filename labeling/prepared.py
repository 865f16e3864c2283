"""Queries that the ORM builds once and then only runs. Building them was four fifths of the review loop's time.

The decorated function is called once for each shape, with placeholders for its positional arguments, so it may pass
those to the ORM but never look at them. Whatever changes the SQL itself is a keyword argument.
"""

import copy
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet
from django.db.models.sql import UpdateQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Change = tuple[QuerySet[Any], dict[str, Any]]

SHAPES_KEPT = 64


class _Placeholder(Expression):
    def __init__(self, index: int) -> None:
        super().__init__(output_field=Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """A list argument is prepared when it holds one value, as in a submit. A batch is built as usual."""

    @lru_cache(SHAPES_KEPT)
    def compile_once(count: int, **shape: Hashable) -> tuple[QuerySet[Any, Row], Any, str, Sequence[Any]]:
        template = _build_with_placeholders(build, count, shape)
        compiler: Any = template.all().query.get_compiler(DEFAULT_DB_ALIAS)
        statement = compiler.as_sql()
        columns = [column for column, _, _ in compiler.select[: compiler.col_count]]
        converters = compiler.get_converters(columns)
        compiler.get_converters = lambda _: converters
        return template, compiler, *statement

    @wraps(build)
    def run(*values: Any, **shape: Any) -> list[Row]:
        if any(isinstance(value, list) and len(value) != 1 for value in values):
            return list(build(*values, **shape))
        template, compiled, sql, parameters = compile_once(len(values), **shape)
        compiler = copy.copy(compiled)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (sql, _bind(parameters, values))
        rows: Any = template.all()
        rows.query.get_compiler = lambda *_, **__: compiler
        with planned_once():
            return list(rows)

    return run


def prepared_update(build: Callable[Arguments, Change]) -> Callable[Arguments, int]:
    """The function gives rows, filtered on their own table, and new values. A call returns how many were changed."""

    @lru_cache(SHAPES_KEPT)
    def compile_once(count: int, **shape: Hashable) -> tuple[str, Sequence[Any]]:
        rows, changes = _build_with_placeholders(build, count, shape)
        query = rows.query.chain(UpdateQuery)
        query.add_update_values(changes)
        statement: tuple[str, Sequence[Any]] = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()
        return statement

    @wraps(build)
    def run(*values: Any, **shape: Any) -> int:
        sql, parameters = compile_once(len(values), **shape)
        with planned_once(), connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(sql, _bind(parameters, values))
            return int(cursor.rowcount)

    return run


@contextmanager
def planned_once() -> Iterator[None]:
    """Have PostgreSQL keep the plan. Django binds values in the client, and the server then plans every query anew."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql":
        yield
        return
    from django.db.backends.postgresql.base import ServerBindingCursor

    # A connection that the server dropped is replaced here, before it is changed.
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    driver = connection.connection
    usual = driver.cursor_factory, driver.prepare_threshold
    driver.cursor_factory, driver.prepare_threshold = ServerBindingCursor, 0
    try:
        yield
    finally:
        driver.cursor_factory, driver.prepare_threshold = usual


def _build_with_placeholders(build: Callable[..., Any], count: int, shape: dict[str, Hashable]) -> Any:
    return build(*map(_Placeholder, range(count)), **shape)


def _bind(parameters: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    return [_for_database(values[each.index]) if isinstance(each, _Placeholder) else each for each in parameters]


def _for_database(value: Any) -> Any:
    if isinstance(value, list):
        (value,) = value
    if isinstance(value, datetime):
        return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value)
    if isinstance(value, UUID) and not connections[DEFAULT_DB_ALIAS].features.has_native_uuid_field:
        return value.hex
    return value
