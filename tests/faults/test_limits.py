"""Input far past each stated limit, given to a process with little memory and processor time to spare."""

import gzip
import io
import json
import multiprocessing
import resource
import zipfile

import psutil
import pyarrow.parquet
import pytest
import requests
import xlsxwriter

from labeling.errors import Refused
from labeling.importing.files import DataFile
from labeling.importing.options import Options
from labeling.importing.previewing import preview_files
from tests.support.journey import import_sample
from tests.support.site import PASSWORD

MB = 2**20
SPARE_MEMORY = 640 * MB
CPU_SECONDS = 20


def cap_memory(process):
    """Returns the limits that it had."""
    before = process.rlimit(resource.RLIMIT_DATA)
    process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + SPARE_MEMORY, before[1]))
    return before


def packed(start, unit, megabytes, end=""):
    """Gzip members can be joined, so one megabyte is packed once."""
    block = gzip.compress((unit * (MB // len(unit))).encode())
    return gzip.compress(start.encode()) + block * megabytes + gzip.compress(end.encode())


def workbook(cells):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for place, text in {"A1": "problem", "B1": "steps", "A2": "Q", "B2": "A", **cells}.items():
            sheet.write(place, text)
    return content.getvalue()


def swollen_workbook():
    content = io.BytesIO(workbook({}))
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b"")
        archive.filelist[-1].file_size = 2**31 - 2
    return content.getvalue()


def parquet_that_repeats(megabytes, rows):
    text = pyarrow.DictionaryArray.from_arrays([0] * rows, ["a" * megabytes * MB])
    content = io.BytesIO()
    table = pyarrow.table({"problem": text, "steps": [["A"]] * rows})
    pyarrow.parquet.write_table(table, content, compression="zstd", store_schema=False, dictionary_pagesize_limit=2**30)
    return content.getvalue()


HEADER = "problem,steps\n"
FILES = {
    "a line": (lambda: packed('{"problem": "', "a", 2000), "longer than 64 MB"),
    "a record in an array": (lambda: packed('[{"problem": "', "a", 2000), "longer than 64 MB"),
    "a CSV line": (lambda: packed(HEADER, "a", 2000), "longer than 64 MB"),
    "a CSV cell of many lines": (lambda: packed(HEADER + 'Q,"', "a" * 999 + "\n", 2000), "longer than 64 MB"),
    "a Parquet row": (lambda: parquet_that_repeats(65, 1), "longer than 64 MB"),
    "a list of steps": (lambda: packed('{"problem": "Q", "steps": [', '"a",', 8, '"a"]}'), "limit is 5,000"),
    "steps to split": (lambda: packed('{"problem": "Q", "solution": "', "A step.\\n\\n", 1, '"}'), "limit is 5,000"),
    "text to split": (lambda: packed('{"problem": "Q", "solution": "', "A step.\\n\\n", 32, '"}'), "4,000,000"),
    "nested lists": (lambda: packed('{"problem": "Q", "steps": ', "[", 32), "nested more than 50"),
    "nested objects": (lambda: packed("[", '{"a":', 32), "nested more than 50"),
    "an image": (
        lambda: packed('{"problem": "Q", "steps": ["A"], "images": ["data:image/png;base64,', "AAAA", 40, '"]}'),
        "larger than 20 MB",
    ),
    "gzipped white space": (lambda: packed('{"problem": "Q"}\n', " " * 99999 + "\n", 300), "unpacks to more than"),
    "gzipped Parquet": (lambda: packed("PAR1", "a", 300), "unpacks to more than"),
    "Parquet that repeats a value": (lambda: parquet_that_repeats(8, 2000), "unpacks to more than"),
    "a workbook": (swollen_workbook, "unpacks to more than"),
    "a workbook with a far-off cell": (lambda: workbook({"XFD1048576": "x"}), "stray cell"),
    "columns": (lambda: packed("problem,steps,", "a,", 32, "\nQ,A\n"), "limit is 20,000"),
}


def read_under_caps(path, pipe):
    cap_memory(psutil.Process())
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    try:
        preview_files([DataFile("huge", path)], Options(), None, whole=True)
    except Refused as refusal:
        pipe.send(str(refusal)[:500])


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(tmp_path, name):
    make, cause = FILES[name]
    (tmp_path / "huge").write_bytes(make())
    answers, pipe = multiprocessing.Pipe()
    reader = multiprocessing.get_context("fork").Process(target=read_under_caps, args=(tmp_path / "huge", pipe))
    reader.start()
    reader.join(240)
    reader.kill()
    assert reader.exitcode == 0 and answers.poll()
    assert cause in answers.recv()


@pytest.fixture
def capped_site(site):
    before = {process: cap_memory(process) for process in site.processes()}
    yield site
    for process, limits in before.items():
        if process.is_running():
            process.rlimit(resource.RLIMIT_DATA, limits)


def test_a_request_past_a_limit_is_refused(capped_site):
    import_sample(capped_site, "limits")
    capped_site.manage("select_round", "--project", "limits", "--size", 1)
    (token,) = capped_site.add_api_users(["limits-lead"], "limits", "lead")

    def ask(method, path, body="", length=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        body = body if isinstance(body, str) else json.dumps(body)
        request = requests.Request(method, f"{capped_site.url}/api/v1/{path}", headers, data=body).prepare()
        request.headers["Content-Length"] = str(length or len(body))
        with requests.Session() as session:
            return session.send(request, timeout=120)

    review = f"assignments/{ask('POST', 'projects/limits/next/').json()['id']}/review/"
    many = {"scorer": "any", "solutions": [{"problem": "Q", "steps": ["A"]}] * 200_000}
    refusals = {
        "16,777,216": ask("PUT", review, length=2**40),
        "17,179,869,184": ask("POST", "projects/limits/imports/", length=2**40),
        "nested too deeply": ask("PUT", review, "[" * 15 * MB),
        "100000": ask("PUT", review, {"marks": [{"rating": -1, "critique": "a" * 15 * MB}]}),
        "marks": ask("PUT", review, '{"marks": [' + '{"rating":1},' * 1_200_000 + '{"rating":1}]}'),
        "2048": ask("POST", "projects/limits/rewards/", many),
        "1,000,000": ask("POST", "projects/limits/rounds/", {"size": 10**12}),
        "from 1 to 25": ask("POST", "projects/limits/rounds/", {"size": 1, "reviews": 10**9}),
        "100 filters": ask("POST", "projects/limits/rounds/", {"size": 1, "domains": ["a"] * 500_000}),
        "1000": ask("GET", "projects/limits/solutions/?limit=1000000000"),
    }
    for cause, response in refusals.items():
        assert response.status_code in (400, 413) and cause in response.text, (cause, response.text[:300])


def test_a_page_or_a_form_past_a_limit_is_refused(capped_site):
    import_sample(capped_site, "page-limits")
    capped_site.manage("select_round", "--project", "page-limits", "--size", 1)
    token = capped_site.add_user("page-lead", "page-limits", "lead")
    browser, url = requests.Session(), capped_site.url
    held = requests.post(f"{url}/api/v1/projects/page-limits/next/", headers={"Authorization": f"Bearer {token}"})

    def post(path, body):
        return browser.post(url + path, body, headers={"X-CSRFToken": browser.cookies["csrftoken"]}, timeout=120)

    browser.get(f"{url}/accounts/login/")
    post("/accounts/login/", {"username": "page-lead", "password": PASSWORD})
    admin, review = "/admin/projects/page-limits", f"/assignments/{held.json()['id']}/review/"
    envelope = '{"writer": "w", "version": 0, "review": {"marks": [%s]}}'
    refusals = {
        "too long to be saved": post(review, envelope % ("1," * 8 * MB)),
        "marks": post(review, envelope % ",".join(['{"rating":1}'] * 150_000)),
        "100000": post(review, envelope % json.dumps({"rating": -1, "critique": "a" * 2 * MB})),
        "be read": post(review, envelope % ("[" * 2 * MB)),
        "100,000 characters": post("/projects/page-limits/review/preview/", "$" * 2 * MB),
        "1000000": post(f"{admin}/rounds/new/", {"size": 10**12, "strategy": "random"}),
        "at most 20 words": browser.get(f"{url}{admin}/solutions/", params={"q": "a " * 1000}),
        "50 conditions": browser.get(f"{url}{admin}/solutions/", params={"metadata": "a=1;" * 400}),
    }
    for cause, response in refusals.items():
        assert response.status_code < 500 and cause in response.text, (cause, response.text[:300])
