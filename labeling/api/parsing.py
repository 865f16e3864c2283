"""Reading a query string, a JSON body or a form into a struct, and refusing what no database can be asked."""

import difflib
import math
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

import msgspec
from django.http import QueryDict
from msgspec import Struct, inspect
from rest_framework.exceptions import APIException, ParseError, UnsupportedMediaType
from rest_framework.request import Request

from labeling.errors import Refused
from labeling.importing.files.rows import UNSTORABLE

LARGEST_BODY = 16 * 2**20
LARGEST_UPLOAD = 16 * 2**30

Shape = TypeVar("Shape", bound=Struct)


class TooLarge(APIException):
    status_code = 413
    default_code = "too_large"


class LengthRequired(APIException):
    status_code = 411
    default_code = "length_required"
    default_detail = "Send the body with a Content-Length header, not in chunks."


def read_json(request: Request) -> Any:
    if not _has_body(request, "application/json", LARGEST_BODY):
        return {}
    try:
        return msgspec.json.decode(request._request.read())
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ParseError(f"The body can't be read as JSON: {error}.") from error
    except RecursionError as error:
        raise ParseError("The body is nested too deeply.") from error


def read_body(request: Request, shape: type[Shape]) -> Shape:
    return _convert(read_json(request), shape, "body", strict=True)


def read_query(request: Request, shape: type[Shape]) -> Shape:
    return _convert(_gather(request.query_params, shape), shape, "query", strict=False)


def read_form(request: Request, shape: type[Shape]) -> Shape:
    given: dict[str, Any] = {}
    if _has_body(request, "multipart/form-data", LARGEST_UPLOAD):
        given = _gather(request._request.POST, shape) | dict(request._request.FILES.lists())
    return _convert(given, shape, "form", strict=False)


def _has_body(request: Request, media_type: str, largest: int) -> bool:
    stated = request.headers.get("Content-Length", "")
    # Django would take a chunked body for an empty one.
    if not stated and "Transfer-Encoding" in request.headers:
        raise LengthRequired
    length = int(stated) if stated.isdecimal() else 0
    if length > largest:
        raise TooLarge(f"The body has {length:,} bytes, and the limit here is {largest:,}.")
    if length and request._request.content_type != media_type:
        raise UnsupportedMediaType("", f"Send the body with the header Content-Type: {media_type}.")
    return length > 0


@cache
def _field_types(shape: type[Struct]) -> dict[str, inspect.Type]:
    described = inspect.type_info(shape)
    assert isinstance(described, inspect.StructType)
    types = {field.encode_name: field.type for field in described.fields}
    return {name: kind.type if isinstance(kind, inspect.Metadata) else kind for name, kind in types.items()}


def _gather(texts: QueryDict, shape: type[Struct]) -> dict[str, Any]:
    """A list is written by repeating its name, and a dictionary as a list of KEY=VALUE."""
    given: dict[str, Any] = {}
    for name, values in texts.lists():
        kind = _field_types(shape).get(name)
        if isinstance(kind, inspect.CollectionType):
            given[name] = values
        elif isinstance(kind, inspect.DictType):
            pairs = split_pairs(name, filter(None, values))
            given[name] = dict(pairs)
            if len(given[name]) < len(pairs):
                raise Refused(f"`{name}` has the same key twice.")
        elif len(values) > 1:
            raise Refused(f"`{name}` takes one value, and was given {len(values)}.")
        else:
            given[name] = values[0]
    return given


def split_pairs(name: str, pairs: Iterable[str]) -> list[tuple[str, str]]:
    parts = [pair.partition("=") for pair in pairs]
    if unpaired := [key for key, sign, _ in parts if not sign]:
        raise Refused(f"`{name}` is written KEY=VALUE, and {unpaired[0]!r} has no '='.")
    return [(key, value) for key, _, value in parts]


def _convert(given: Any, shape: type[Shape], place: str, *, strict: bool) -> Shape:
    known = _field_types(shape)
    # A misspelt filter or option would otherwise give a wrong result that looks right.
    if isinstance(given, dict) and (unknown := [name for name in given if name not in known]):
        near = difflib.get_close_matches(unknown[0][:100], known, n=1)
        hint = f"Did you mean `{near[0]}`?" if near else f"It takes: {', '.join(known)}."
        raise Refused(f"The {place} can't have {unknown[0][:100]!r}. {hint}")
    try:
        parsed = msgspec.convert(given, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Refused(f"The {place} can't be used: {str(error).replace('`$.', '`')}.") from error
    for name in given:
        if fault := _fault_of(getattr(parsed, name)):
            raise Refused(f"The {place} can't be used: `{name}` holds {fault}.")
    return parsed


def _fault_of(value: Any) -> str | None:
    match value:
        case str() if UNSTORABLE.search(value):
            return "a NUL character, or half of a surrogate pair"
        case int() if abs(value) >= 2**63:
            return "a number that is too large"
        case float() if not math.isfinite(value):
            return "a number that is not finite"
        case datetime() if not datetime(2, 1, 1, tzinfo=UTC) < value < datetime(9999, 1, 1, tzinfo=UTC):
            return "a time outside the years 2 to 9998"
        case Struct():
            return _fault_of(msgspec.structs.astuple(value))
        case dict():
            return _fault_of(list(value.items()))
        case list() | tuple() | set() | frozenset():
            return next(filter(None, map(_fault_of, value)), None)
    return None
