"""Reviewers who submit and get the next over HTTP: through the API, or with the requests that the review page sends."""

import gzip
import html
import http.client
import json
import re
import time
from urllib.parse import urlencode

MARKS = [{"rating": 1}] * 4 + [{"rating": -1, "critique": "The square is expanded wrongly."}]
# Django only asks that the cookie and the header agree.
CSRF_SECRET = "b" * 32


def print_credentials(slug, names, role):
    """In the site's own process: adds whoever is missing, and prints a token and a session for each."""
    from django.test import Client

    from labeling.projects import actions
    from labeling.projects.models import Project

    project = Project.objects.get(slug=slug)
    for name in names:
        member = project.members.filter(user__username=name).first()
        user = (member or actions.add_member(project, actions.create_user(name, None), role)).user
        (browser := Client()).force_login(user)
        print(actions.issue_token(user), browser.cookies["sessionid"].value)


def credentials_of(site, slug, names, role="reviewer"):
    """For each name, the headers of their API requests and those of their browser's."""
    call = f"print_credentials({slug!r}, {names!r}, {role!r})"
    return [
        {
            "API": {"Authorization": f"Bearer {token}"},
            "page": {"Cookie": f"sessionid={session}; csrftoken={CSRF_SECRET}", "X-CSRFToken": CSRF_SECRET},
        }
        for token, session in map(str.split, site.shell(f"from {__name__} import *; {call}").splitlines())
    ]


class Reviewer:
    def __init__(self, site, headers, project):
        self.project, self.headers = project, headers
        self.connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=120)
        self.times, self.errors, self.held = [], [], []
        self.take()

    def call(self, method, path, body=None, kind="application/json"):
        self.connection.request(method, path, body, self.headers | {"Content-Type": kind, "Accept-Encoding": "gzip"})
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise http.client.HTTPException(f"{response.status} {content[:100]}")
        return gzip.decompress(content) if response.getheader("Content-Encoding") else content

    def submit_and_take(self):
        began = time.perf_counter()
        try:
            self.submit(self.held.pop(0))
            self.take()
            self.times.append(time.perf_counter() - began)
        except (OSError, http.client.HTTPException) as error:
            self.errors.append(repr(error))
            self.connection.close()


class ApiReviewer(Reviewer):
    def take(self):
        content = self.call("POST", f"/api/v1/projects/{self.project}/next/")
        self.held = [json.loads(content)["id"]] if content else []

    def submit(self, assignment):
        self.call("PUT", f"/api/v1/assignments/{assignment}/review/", json.dumps({"marks": MARKS}))


class PageReviewer(Reviewer):
    """A person waits for neither request: the next solution is in the browser already."""

    editions = ()

    def take(self):
        have = [edition for edition in self.editions if edition.partition(".")[0] in self.held]
        form = urlencode({"current": self.held[:1], "have": have}, doseq=True)
        page = self.call("POST", f"/projects/{self.project}/review/hand/", form, "application/x-www-form-urlencoded")
        self.editions = have + re.findall(r'data-edition="(.+?)"', page.decode())
        self.held = json.loads(html.unescape(re.search(r'data-hand="(.+?)"', page.decode())[1]))["held"]
        assert len(self.editions) >= len(self.held), "A solution came without its text."

    def submit(self, assignment):
        review = {"marks": MARKS, "submission_id": assignment, "base_revision": 0, "elapsed_ms": 9, "active_ms": 9}
        envelope = {"writer": "benchmark", "version": 0, "review": review}
        self.call("POST", f"/assignments/{assignment}/review/", json.dumps(envelope))


DOORS = {"API": ApiReviewer, "page": PageReviewer}


def seat(site, credentials, door, project):
    return [DOORS[door](site, headers[door], project) for headers in credentials]
