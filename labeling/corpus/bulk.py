"""Writing rows at about twice the rate of `bulk_create` and `save`. The only module that writes SQL for it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import msgspec
from django.db import connection, models
from django.db.models.base import ModelState

from labeling.batches import batched
from labeling.prepared import planned_once

Row = TypeVar("Row", bound=models.Model)

_KEYS_A_QUERY = 500
_encode = msgspec.json.encode


def make_row(model: type[Row], **values: Any) -> Row:
    """An unsaved row, in a tenth of its constructor's time.

    Give a foreign key as its id, and a value for every field whose default is a function.
    """
    row = model.__new__(model)
    vars(row).update(_defaults(model), **values, _state=ModelState())
    return row


def fields_of(model: type[models.Model]) -> list[str]:
    """All that `insert_rows` can take, but the id."""
    return [field.attname for field in model._meta.concrete_fields if not field.primary_key]


def insert_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has a value for each of `fields` (a foreign key as its id); other fields get their defaults."""
    given = _fields_named(model, fields)
    rest = [field for field in model._meta.concrete_fields if field not in given and not field.primary_key]
    defaults = [_adapter(field)(field.get_default()) for field in rest]
    values = (row + defaults for row in _adapted(given, rows))
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            statement = f"COPY {_table_with(model, given + rest)} FROM STDIN"
            with connection.wrap_database_errors, cursor.copy(statement) as copy:
                for row in values:
                    copy.write_row(row)
        else:
            cursor.executemany(_insert_into(model, given + rest), list(values))


def insert_row(row: models.Model) -> None:
    """As `save` does for a new row, with its SQL built and planned once."""
    statement, fields = _insert_statement(type(row))
    with planned_once(), connection.cursor() as cursor:
        cursor.execute(statement, [adapt(getattr(row, name)) for name, adapt in fields])
        pk = cursor.fetchone()[0] if cursor.description else cursor.lastrowid
    row.pk, row._state.adding, row._state.db = row.pk or pk, False, connection.alias


def update_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has a value for each of `fields`, and then its primary key."""
    *changed, key = _fields_named(model, [*fields, "id"])
    table = connection.ops.quote_name(model._meta.db_table)
    assignments = ", ".join(f"{_column(field)} = %s" for field in changed)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {table} SET {assignments} WHERE {_column(key)} = %s", list(_adapted([*changed, key], rows))
        )


def select_rows(
    model: type[models.Model], key: Sequence[str], keys: Sequence[Sequence[Any]], fields: Sequence[str]
) -> list[tuple[Any, ...]]:
    """The rows, hidden ones too, that have one of `keys` in the indexed fields `key`: that key, and then `fields`.

    The ORM can only ask for each field's values apart, and the database then tries every combination of them.
    """
    table = connection.ops.quote_name(model._meta.db_table)
    columns = [f"stored.{_column(field)}" for field in _fields_named(model, [*key, *fields])]
    match = " AND ".join(f"{columns[index]} = wanted.column{index + 1}" for index in range(len(key)))
    found: list[tuple[Any, ...]] = []
    with connection.cursor() as cursor:
        for chunk in batched(keys, _KEYS_A_QUERY):
            values = ", ".join([f"({', '.join(['%s'] * len(key))})"] * len(chunk))
            # In SQLite, CROSS JOIN keeps the keys as the outer loop.
            cursor.execute(
                f"SELECT {', '.join(columns)} FROM (VALUES {values}) wanted CROSS JOIN {table} stored WHERE {match}",
                [value for row in chunk for value in row],
            )
            found += cursor.fetchall()
    return found


def draw_ids(model: type[models.Model], count: int) -> list[int]:
    """On PostgreSQL, ids for rows that are yet to be inserted. COPY returns none."""
    source = "CAST(pg_get_serial_sequence(%s, 'id') AS regclass) sequence, generate_series(1, %s)"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT array_agg(nextval(sequence)) FROM {source}", [model._meta.db_table, count])
        return sorted(cursor.fetchone()[0])


def inserted_ids(count: int) -> range:
    """On SQLite, the ids of the rows that this connection's last transaction inserted. They are consecutive."""
    with connection.cursor() as cursor:
        (last,) = cursor.execute("SELECT last_insert_rowid()").fetchone()
    return range(last - count + 1, last + 1)


def refresh_statistics(*tables: type[models.Model]) -> None:
    """After a bulk write. Until autovacuum comes by, PostgreSQL would plan for the tables as they were."""
    if connection.vendor == "postgresql":
        names = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in tables)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {names}")


@cache
def _defaults(model: type[models.Model]) -> dict[str, Any]:
    constant = (field for field in model._meta.concrete_fields if not (field.has_default() and callable(field.default)))
    return {field.attname: field.get_default() for field in constant}


@cache
def _insert_statement(model: type[models.Model]) -> tuple[str, list[tuple[str, Callable[[Any], Any]]]]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    returning = f" RETURNING {_column(model._meta.pk)}" if connection.vendor == "postgresql" else ""
    return _insert_into(model, fields) + returning, [(field.attname, _adapter(field)) for field in fields]


def _insert_into(model: type[models.Model], fields: Sequence["models.Field[Any, Any]"]) -> str:
    return f"INSERT INTO {_table_with(model, fields)} VALUES ({', '.join(['%s'] * len(fields))})"


def _table_with(model: type[models.Model], fields: Sequence["models.Field[Any, Any]"]) -> str:
    return f"{connection.ops.quote_name(model._meta.db_table)} ({', '.join(map(_column, fields))})"


def _fields_named(model: type[models.Model], names: Sequence[str]) -> list["models.Field[Any, Any]"]:
    by_name = {name: field for field in model._meta.concrete_fields for name in (field.name, field.attname)}
    return [by_name[name] for name in names]


def _column(field: "models.Field[Any, Any]") -> str:
    return connection.ops.quote_name(str(field.column))


def _adapted(fields: Sequence["models.Field[Any, Any]"], rows: Iterable[Sequence[Any]]) -> Iterable[list[Any]]:
    adapters = [(index, adapter) for index, field in enumerate(fields) if (adapter := _adapter(field)) is not _as_is]
    for row in rows:
        values = list(row)
        for index, adapter in adapters:
            values[index] = adapter(values[index])
        yield values


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any]:
    if isinstance(field, models.JSONField):
        return _as_json
    if isinstance(field, models.DateTimeField | models.UUIDField | models.DurationField):
        # Rows that are written together mostly share their time.
        return lru_cache(maxsize=1)(lambda value: field.get_db_prep_save(value, connection))
    return _as_is


def _as_json(value: Any) -> str | None:
    return None if value is None else _encode(value).decode()


def _as_is(value: Any) -> Any:
    return value
