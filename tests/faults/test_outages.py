"""What a request is told while the disk is full or the database is down."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import OperationalError, connection
from django.test import Client
from playwright.sync_api import expect

from labeling.pages import saving
from labeling.reviews.models import Review
from tests.api.clients import client_of
from tests.browser import reviewing
from tests.browser.reviewing import error_marks, expect_saved, find_error, press, queue_numbered, stored_marks
from tests.factories import make_queue, make_solution

member, open_review = reviewing.member, reviewing.open_review
LONG_CRITIQUE = "Multiply first. " * 500


def write_to_a_full_disk(*_):
    with Path("/dev/full").open("wb", buffering=0) as device:
        device.write(b"more")


@contextmanager
def full_database():
    """The error is the database's own: SQLite may not grow, and PostgreSQL refuses a review as a full disk does."""
    if connection.vendor == "sqlite":
        fill, empty = "PRAGMA max_page_count = 1", "PRAGMA max_page_count = 1000000000"
        with connection.cursor() as cursor:
            # Or pages that earlier tests freed would be used.
            cursor.execute("VACUUM")
    else:
        fill = (
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
            f"CREATE TRIGGER no_room BEFORE INSERT ON {Review._meta.db_table} EXECUTE FUNCTION no_room()"
        )
        empty = "DROP FUNCTION no_room CASCADE"
    with connection.cursor() as cursor:
        cursor.execute(fill)
        try:
            yield
        finally:
            cursor.execute(empty)


def test_a_review_that_does_not_fit_is_refused_whole_and_can_be_sent_again(transactional_db, project, reviewer):
    make_queue(project, [make_solution(project)])
    api = client_of(reviewer)
    api.raise_request_exception = False
    assignment = api.post(f"/api/v1/projects/{project.slug}/next/").json()

    def submit():
        review = {"marks": [{"rating": -1, "critique": LONG_CRITIQUE}]}
        return api.put(f"/api/v1/assignments/{assignment['id']}/review/", review, content_type="application/json")

    with full_database():
        refusal = submit()
    assert (refusal.status_code, refusal.json()["code"]) == (507, "disk_full")
    assert refusal.json()["detail"].startswith("The server's disk is full. Nothing was saved")
    assert not Review.objects.exists()
    assert submit().json() == {"revision": 1, "outcome": "finished"}


def test_a_page_says_that_an_upload_did_not_fit(lead, settings, monkeypatch):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    monkeypatch.setattr(TemporaryFileUploadHandler, "receive_data_chunk", write_to_a_full_disk)
    # The CSRF check reads the form, before any view runs.
    browser = Client(raise_request_exception=False, enforce_csrf_checks=True)
    browser.force_login(lead.user)
    browser.cookies["csrftoken"] = "a" * 32
    refusal = browser.post(f"/admin/projects/{lead.project.slug}/imports/new/", {"file": ContentFile(b"{}", "a.jsonl")})
    assert refusal.status_code == 507
    assert "disk is full" in refusal.text
    assert "Nothing was saved" in refusal.text


@pytest.mark.parametrize(("path", "words"), [("/", "database is not working"), ("/api/v1/projects/", "database_unav")])
def test_a_database_that_is_down_is_named(lead, path, words):
    def fail(*_):
        raise OperationalError("connection to server at db.internal failed")

    client = client_of(lead)
    client.force_login(lead.user)
    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        refusal = client.get(path)
    assert refusal.status_code == 503
    assert words in refusal.text
    assert "db.internal" not in refusal.text


def test_the_review_page_keeps_work_until_there_is_room(page, member, open_review, monkeypatch):
    queue_numbered(member.project, 2)
    open_review(page, member)
    with monkeypatch.context() as full:
        for write in ("save_draft", "submit_review"):
            full.setattr(saving, write, write_to_a_full_disk)
        find_error(page, "Kept.")
        press(page, "Control+Enter")
        expect(page.locator("#save-state")).to_have_text("The server's disk is full. 1 review waits in this browser")
        assert stored_marks() == []

    expect_saved(page)
    assert stored_marks() == [error_marks("Kept.")]
