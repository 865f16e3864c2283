import re
import signal
import socket
from contextlib import ExitStack

import psutil
import requests

from tests.support.site import still_running, wait_until


def start_fully(site):
    """Every process of a small site: the supervisor, gunicorn and its worker, Celery and its worker, and beat."""
    site.env.update(STEPMARK_WEB_PROCESSES="1", STEPMARK_WORKER_PROCESSES="1")
    site.start()
    wait_until(lambda: len(site.processes()) == 6)
    return site.processes()


def test_ctrl_c_stops_every_process_quietly(make_site):
    site = make_site()
    processes = start_fully(site)
    assert site.stop(signal.SIGINT) == 0
    assert still_running(processes) == []
    assert "Traceback" not in site.log


def test_nothing_outlives_a_killed_parent_and_the_port_can_be_used_again(make_site):
    site = make_site()
    processes = start_fully(site)
    site.process.kill()
    wait_until(lambda: not still_running(processes))
    site.process.wait()
    assert site.start().stop(signal.SIGTERM) == 0


def test_a_service_that_dies_stops_the_site_with_a_message(make_site):
    site = make_site()
    processes = start_fully(site)
    next(service for service in processes[0].children() if service.children()).kill()
    assert site.process.wait(timeout=60) == 1
    wait_until(lambda: not still_running(processes))
    assert "process ended with status -9" in site.log


def test_a_port_in_use_is_one_clear_message(make_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = make_site().manage("serve", "--port", port, check=False)
    assert result.returncode == 1
    assert result.stderr.endswith(f"Port {port} is in use. Stop what uses it, or choose another with --port.\n")
    assert "Traceback" not in result.stderr


def test_the_defaults_are_safe(site):
    sockets = [item for process in still_running(site.processes()) for item in sockets_of(process)]
    assert {item.laddr for item in sockets if item.status == psutil.CONN_LISTEN} == {("127.0.0.1", site.port)}
    assert "DEBUG" not in requests.get(f"{site.url}/no-such-page").text
    assert requests.get(f"{site.url}/healthz", headers={"Host": "another.invalid"}).status_code == 400
    assert (site.data_dir / "secret_key").stat().st_mode & 0o077 == 0


def sockets_of(process):
    try:
        return process.net_connections()
    except psutil.NoSuchProcess:
        return []


def test_a_new_site_prints_a_link_that_creates_the_operator(make_site, page):
    site = make_site(template=None).start()
    page.goto(re.search(r"http://\S+/setup/\S+", site.log)[0])
    page.get_by_label("Username").fill("root")
    for field in page.locator("[type=password]").all():
        field.fill("tall window seventeen")
    page.get_by_role("button", name="Create and sign in").click()
    page.wait_for_url(f"{site.url}/admin/**")
    assert "login" not in page.url


def test_lasting_connections_are_shared_among_the_web_processes(make_site):
    site = make_site(env={"STEPMARK_WEB_PROCESSES": "2"}).start()

    def held():
        ports = [[it.laddr.port for it in process.net_connections() if it.raddr] for process in site.processes()]
        return sorted(count for own in ports if (count := own.count(site.port)))

    def are_shared_after_more():
        for _ in range(150):
            stack.enter_context(requests.Session()).get(f"{site.url}/healthz")
        counts = held()
        return len(counts) == 2 and counts[0] > 0.75 * counts[1]

    with ExitStack() as stack:
        # A process that was still starting, or short of a core, catches up.
        assert any(are_shared_after_more() for _ in range(4)), held()
