"""Fixtures that drive a real Chromium.

For a test that also reads the database through the ORM, combine `page` with pytest-django's `live_server` and
`sign_in_as`. For one on the real server, use `site.sign_in(page, name)`.
"""

import os
import shutil
import threading

import pytest
import requests
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome"]
TIMEOUT_MS = 60_000
# For tests of a site that isn't "localhost", which browsers trust as they do TLS.
LOOPBACK_NAME = "labels.test"
OPTIONS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {LOOPBACK_NAME} 127.0.0.1",
]


def find_chromium():
    named = os.environ.get("STEPMARK_TEST_CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else BROWSER_NAMES)), None)


def finish_requests(live_server):
    """A closed page's last request may still be running, and would deadlock with the emptying of the database."""
    # Connections are accepted in order, so once this one is answered every earlier one has its thread.
    requests.head(f"{live_server.url}/healthz", timeout=60)
    for thread in threading.enumerate():
        if "process_request_thread" in thread.name:
            thread.join(60)


@pytest.fixture(scope="session")
def browser():
    program = find_chromium() or pytest.skip(
        "needs Chromium: install it (`apt install chromium`), or name the program in STEPMARK_TEST_CHROMIUM"
    )
    expect.set_options(timeout=TIMEOUT_MS)
    # Playwright leaves an event loop running in this thread, which Django takes for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        chromium = playwright.chromium.launch(executable_path=program, args=OPTIONS)
        yield chromium
        chromium.close()
        # Under that loop Django opens connections of their own, which it can't reach once the loop is gone.
        connections.close_all()


@pytest.fixture
def new_page(browser, request):
    """Opens pages that share no cookies. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []
    server = request.getfixturevalue("live_server") if "live_server" in request.fixturenames else None

    def open_page(**context_options):
        contexts.append(browser.new_context(**context_options))
        contexts[-1].set_default_timeout(TIMEOUT_MS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: faults.append(line.text) if "Content Security Policy" in line.text else None)
        return page

    yield open_page
    for context in contexts:
        context.close()
    if server:
        finish_requests(server)
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_in_as(live_server):
    """`sign_in_as(page, user)` gives a page that user's session on `live_server`."""

    def sign_in(page, user):
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])

    return sign_in
