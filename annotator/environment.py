"""Reads the operator's variables. A mistake is refused by name, and an empty variable counts as unset."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured


def read_text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def read_number(name: str, default: int, *, least: int = 1) -> int:
    text = read_text(name, str(default))
    if not re.fullmatch(r"[0-9]+([,_][0-9]{3})*", text) or (number := int(text.replace(",", ""))) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more, not {text!r}.")
    return number


def read_time_zone(name: str) -> str:
    zone = read_text(name, "UTC")
    try:
        return ZoneInfo(zone).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ImproperlyConfigured(f"{name} must be a zone such as Europe/Lisbon, not {zone!r}.") from None


def read_url(
    name: str, parse: Callable[[str], Mapping[str, Any]], schemes: Collection[str], example: str
) -> dict[str, Any]:
    """The parsed address, or nothing if it is unset. A refusal never quotes it, as it may hold a password."""
    url = read_text(name)
    if not url:
        return {}
    if url.partition("://")[0] in schemes:
        with suppress(ValueError):
            return dict(parse(url))
    raise ImproperlyConfigured(
        f"{name} must be an address such as {example}. Percent-encode special characters in a password: / is %2F."
    )
