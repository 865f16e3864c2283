"""An import with labels and a stepwise export on a real `serve`, through the API and through the admin's forms."""

import time
from tempfile import TemporaryDirectory

import requests

from benchmarks.databases import options_parser
from benchmarks.reviewers import credentials_of
from benchmarks.workload import make_records, write_file
from tests.support.site import Site, wait_until

# The admin's door, like the page's, takes a session. Each has its upload, the file's field, and its download.
DOORS = {
    "API": ("API", "/api/v1/projects/{}/imports/", "file", "GET", "/api/v1/projects/{}/export/?split=all"),
    "admin": ("page", "/admin/projects/{}/imports/new/", "files", "POST", "/admin/projects/{}/export/"),
}


def report(name, began, size):
    seconds = time.perf_counter() - began
    print(f"{name:24} {seconds:7.2f} s {size / seconds:9,.0f}/s", flush=True)


def measure(site, door, path, size):
    signed_in_by, upload, field, method, download = DOORS[door]
    slug = door.lower()
    site.shell(f"from labeling.projects.actions import create_project; create_project({slug!r})")
    (lead,) = credentials_of(site, slug, [f"{slug}-lead"], "lead")

    def has_ended():
        (job,) = requests.get(f"{site.url}/api/v1/projects/{slug}/jobs/", headers=lead["API"]).json()["results"]
        return job["state"] not in ("queued", "running")

    with path.open("rb") as file:
        began = time.perf_counter()
        requests.post(
            site.url + upload.format(slug), files={field: file}, headers=lead[signed_in_by], allow_redirects=False
        )
    wait_until(has_ended, timeout=3600)
    report(f"{door}: upload and import", began, size)
    began = time.perf_counter()
    form = {"format": "stepwise", "split": "all"} if method == "POST" else None
    reply = requests.request(
        method, site.url + download.format(slug), data=form, headers=lead[signed_in_by], stream=True
    )
    rows = sum(chunk.count(b"\n") for chunk in reply.iter_content(2**20))
    assert rows == size, f"{rows:,} rows came back."
    report(f"{door}: download", began, size)


if __name__ == "__main__":
    options = options_parser(__doc__, 100_000).parse_args()
    with TemporaryDirectory() as folder, Site(folder) as served:
        labels = write_file(served.folder / "labels.jsonl", make_records(options.size, "labels"))
        for name in DOORS:
            measure(served, name, labels, options.size)
