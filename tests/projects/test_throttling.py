from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client
from django.utils import timezone

from tests.factories import PASSWORD

STRANGER, COLLEAGUE = "203.0.113.9", "198.51.100.4"


def sign_in(member, password=PASSWORD, client=None, **origin):
    credentials = {"username": member.user.username, "password": password}
    return (client or Client()).post("/accounts/login/", credentials, **origin).status_code


def guess(member, **origin):
    return [sign_in(member, "a wrong guess", **origin) for _ in range(8)]


def test_guessing_is_stopped_for_a_while(lead):
    assert guess(lead) == [200] * 7 + [429]
    assert sign_in(lead) == 429
    assert "a wrong guess" not in AccessAttempt.objects.get().post_data
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in(lead) == 302


def test_a_stranger_locks_out_only_themselves(lead, reviewer):
    guess(lead, REMOTE_ADDR=STRANGER)
    assert sign_in(lead, REMOTE_ADDR=COLLEAGUE) == sign_in(reviewer, REMOTE_ADDR=STRANGER) == 302
    assert sign_in(lead, REMOTE_ADDR=STRANGER, HTTP_X_FORWARDED_FOR=COLLEAGUE) == 429


def test_behind_a_proxy_only_its_word_counts(lead, settings):
    settings.PROXIES = 1
    guess(lead, HTTP_X_FORWARDED_FOR=f"{COLLEAGUE}, {STRANGER}")
    assert sign_in(lead, HTTP_X_FORWARDED_FOR=f"192.0.2.1, {STRANGER}") == 429
    assert sign_in(lead, HTTP_X_FORWARDED_FOR=COLLEAGUE) == sign_in(lead, HTTP_X_FORWARDED_FOR="unknown") == 302


def test_a_known_browser_gets_in_from_a_strangers_address(lead, reviewer):
    own, others = Client(), Client()
    for member, browser in ((lead, own), (reviewer, others)):
        sign_in(member, client=browser)
        browser.post("/accounts/logout/")
    guess(lead)
    assert (sign_in(lead, client=others), sign_in(lead, client=own), sign_in(lead)) == (429, 302, 429)


@pytest.mark.parametrize(("address", "status"), [("2001:db8::2", 429), ("2001:db8:0:1::1", 302)])
def test_an_ipv6_network_counts_as_one_address(lead, address, status):
    guess(lead, REMOTE_ADDR="2001:db8::1")
    assert sign_in(lead, REMOTE_ADDR=address) == status


def try_name(name, **origin):
    return Client().post("/accounts/login/", {"username": name, "password": "a common one"}, **origin)


def try_names(count, **origin):
    return {try_name(f"name{number}", **origin).status_code for number in range(count)}


def let_pass(**time):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(**time))


def test_an_address_that_tries_many_names_gets_one_try_in_20_seconds(lead):
    assert try_names(50) == {200}
    refusal = try_name("another")
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "20")
    assert "Wait 20 seconds" in refusal.text
    assert sign_in(lead) == 429

    let_pass(seconds=21)
    # Signing in to an account of one's own doesn't clear the count.
    assert sign_in(lead) == 302
    assert [try_name(name).status_code for name in ("one", "two")] == [200, 429]

    let_pass(minutes=15)
    assert try_names(3) == {200}


def test_a_slowed_address_holds_up_no_other_and_no_known_browser(lead, reviewer, settings):
    settings.PROXIES = 1
    own = Client()
    sign_in(lead, client=own)
    own.post("/accounts/logout/")
    try_names(50, HTTP_X_FORWARDED_FOR=STRANGER)
    assert sign_in(reviewer, HTTP_X_FORWARDED_FOR=STRANGER) == 429
    assert sign_in(reviewer, HTTP_X_FORWARDED_FOR=COLLEAGUE) == 302
    assert sign_in(lead, client=own, HTTP_X_FORWARDED_FOR=STRANGER) == 302


def test_slips_that_end_in_a_sign_in_dont_count_against_the_office(lead):
    for _ in range(9):
        assert [sign_in(lead, "a slip") for _ in range(6)] + [sign_in(lead)] == [200] * 6 + [302]
