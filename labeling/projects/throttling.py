"""Telling apart those who try to sign in, so that one of them can't lock out another.

django-axes counts failures for each pair of user name and address. This module gives it the address, and slows
an address that fails under many names.
"""

from collections.abc import Callable
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Max, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import get_script_prefix
from django.utils.crypto import constant_time_compare, salted_hmac

COOKIE = "known_browser"
COOKIE_PATH = "/accounts/"
COOKIE_SECONDS = 365 * 24 * 3600
# Reserved for discarded traffic, so no client has it.
KNOWN_BROWSERS = "100::1"
ADDRESS_FAILURE_LIMIT = 50
# Short, because a whole office may share the address.
ADDRESS_PAUSE = timedelta(seconds=20)


class SignInLimits(AxesDatabaseHandler):
    """Axes can count by address itself, but then with the pair's limit and wait, and any sign-in clears the count."""

    def is_locked(self, request: Any, credentials: dict[str, Any] | None = None) -> bool:
        if super().is_locked(request, credentials):
            return True
        if request.axes_ip_address == KNOWN_BROWSERS:
            return False
        now = request.axes_attempt_time
        recent = AccessAttempt.objects.filter(
            ip_address=request.axes_ip_address, attempt_time__gte=now - settings.AXES_COOLOFF_TIME
        ).aggregate(count=Sum("failures_since_start", default=0), last=Max("attempt_time"))
        request.address_is_paused = recent["count"] >= ADDRESS_FAILURE_LIMIT and now < recent["last"] + ADDRESS_PAUSE
        return bool(request.address_is_paused)


def refuse_sign_in(request: HttpRequest, response: HttpResponse, credentials: dict[str, Any] | None) -> HttpResponse:
    is_paused = getattr(request, "address_is_paused", False)
    seconds = (ADDRESS_PAUSE if is_paused else settings.AXES_COOLOFF_TIME).seconds
    refusal = render(request, "accounts/locked_out.html", {"is_paused": is_paused, "seconds": seconds}, status=429)
    refusal["Retry-After"] = seconds
    return refusal


def client_address(request: HttpRequest) -> str | None:
    """A browser that has signed in under this name before is counted apart, even if a stranger shares its address."""
    name = request.POST.get("username", "").strip()
    if constant_time_compare(request.COOKIES.get(COOKIE, ""), _proof_for(name)):
        return KNOWN_BROWSERS
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    # Each proxy appends the address that it saw. What comes before those is the client's own word.
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")][-1 - settings.PROXIES :]
    return next(filter(None, map(_subscriber, hops)), None)


def remember_browser(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if request.method == "POST" and request.path_info.startswith(COOKIE_PATH) and request.user.is_authenticated:
            response.set_cookie(
                COOKIE,
                _proof_for(request.user.username),
                max_age=COOKIE_SECONDS,
                path=get_script_prefix() + COOKIE_PATH.lstrip("/"),
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Strict",
            )
        return response

    return middleware


def _proof_for(username: str) -> str:
    return salted_hmac(COOKIE, username, algorithm="sha256").hexdigest()


def _subscriber(text: str) -> str | None:
    """One IPv6 subscriber holds a whole /64."""
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)
    return str(address)
