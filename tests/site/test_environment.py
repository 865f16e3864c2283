"""An operator's slip in a variable is refused in one line that names it."""

import os
import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support.site import ROOT


@pytest.fixture
def read_settings(monkeypatch):
    def read(**variables):
        monkeypatch.setattr(os, "environ", {**os.environ, **variables})
        return runpy.run_path(str(ROOT / "annotator" / "settings.py"))

    return read


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("STEPMARK_WEB_PROCESSES", "four"),
        ("STEPMARK_WEB_THREADS", "0"),
        ("STEPMARK_WORKER_PROCESSES", "1,5"),
        ("STEPMARK_PROXIES", "-1"),
        ("STEPMARK_SANDBOX_MEGABYTES", "8"),
        ("STEPMARK_TIME_ZONE", "Lisbon"),
        ("STEPMARK_TIME_ZONE", "Europe"),
        ("DATABASE_URL", "ada:a-secret@localhost/labels"),
        ("DATABASE_URL", "mysql://ada:a-secret@localhost/labels"),
        ("DATABASE_URL", "postgres://ada:a-secret/more@localhost/labels"),
        ("STEPMARK_EMAIL_URL", "ada:a-secret@localhost"),
    ],
)
def test_a_mistake_is_named_and_no_password_is_shown(read_settings, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must be") as refusal:
        read_settings(**{name: value})
    assert "a-secret" not in str(refusal.value)


def test_values_are_read_as_people_write_them(read_settings):
    read = read_settings(
        STEPMARK_TOKEN_BUDGET="25,000,000",
        STEPMARK_WEB_THREADS="",
        STEPMARK_ALLOWED_HOSTS="one.lan, two.lan",
        STEPMARK_METRICS_TOKEN="$starts-with-a-dollar",
        DATABASE_URL="postgresql://ada:a%2Fb@localhost/labels",
    )
    assert (read["TOKEN_BUDGET"], read["WEB_THREADS"]) == (25_000_000, 4)
    assert read["ALLOWED_HOSTS"][3:] == ["one.lan", "two.lan"]
    assert read["METRICS_TOKEN"] == "$starts-with-a-dollar"
    assert read["DATABASES"]["default"]["PASSWORD"] == "a/b"


def test_an_unknown_host_name_is_told_which_variable_to_set(client):
    refusal = client.get("/accounts/login/", headers={"Host": "labels.lan"})
    assert refusal.status_code == 400
    assert "STEPMARK_ALLOWED_HOSTS" in refusal.text
