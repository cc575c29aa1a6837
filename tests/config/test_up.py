import os
import re
import signal
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from config.running import processes, up
from config.running.services import Service
from diagnostics.errors import Refused
from tests.projects.jobs.kinds import fill_disk
from tests.stack import Stack, free_ports, gone, wait_for


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    for name in "config", "celery", "gunicorn.conf", "numpy":
        (folder / f"{name}.py").write_text("raise SystemExit('Someone else’s code ran.')")
    stack = Stack(folder, MLROUNDS_DATA_DIR="data")
    try:
        stack.start()
        stack.wait_for_worker()
        stack.first_output = stack.output
        yield stack
    finally:
        stack.stop()


@pytest.fixture
def running(stack):
    if stack.process.poll() is not None:
        stack.start()
    return stack


def answers(url):
    try:
        with build_opener(ProxyHandler({})).open(f"{url}/healthz", timeout=5) as answer:
            return answer.status == 200
    except OSError:
        return False


def test_the_first_start_prints_a_link_and_a_password_and_no_warning(stack):
    assert f"ready at {stack.url}/" in stack.first_output
    assert re.search(r"Password +\S{16}", stack.first_output)
    assert not re.search("warning|error|traceback", stack.first_output, re.IGNORECASE)


def test_all_three_servers_are_healthy_and_listen_on_loopback_only(running):
    assert answers(running.url)
    assert answers(running.predict_url)
    assert running.run("workerhealth").returncode == 0
    listening = {
        tuple(socket.laddr)
        for process in psutil.Process(running.process.pid).children()
        for socket in process.net_connections()
        if socket.status == psutil.CONN_LISTEN
    }
    assert listening == {("127.0.0.1", running.port), ("127.0.0.1", running.port + 1)}


def test_the_data_is_private(running):
    folder = running.data_dir
    paths = [folder, folder / "site.sqlite3", folder / "secret_key", folder / "broker.sqlite3"]
    assert [path.stat().st_mode & 0o077 for path in paths] == [0] * 4


def test_a_second_up_on_the_same_data_points_to_the_first(running):
    second = running.run("up", "--port", str(free_ports()))
    assert second.returncode == 2
    assert "already running" in second.stderr
    assert running.url in second.stderr


def test_a_killed_server_is_started_again_and_finds_its_port_free(running):
    master, worker = running.started_with("config.wsgi")
    with closing(HTTPConnection("127.0.0.1", running.port)) as kept_open:
        kept_open.request("GET", "/healthz")
        kept_open.getresponse().read()
        master.kill()
        wait_for(lambda: gone(worker) and "The site was killed by signal 9" in running.output)
    assert wait_for(lambda: answers(running.url))
    assert "Connection in use" not in running.output


def test_the_worker_leaves_a_hang_up_to_up(running):
    running.wait_for_worker()
    (worker,) = running.started_with("--app=config.celery")
    worker.send_signal(signal.SIGHUP)
    assert running.run("workerhealth").returncode == 0
    assert "Restarting celery worker" not in running.output


def test_killing_up_ends_its_servers_and_it_can_start_again_at_once(running):
    before = running.processes
    running.process.kill()
    running.process.wait()
    running.start()
    wait_for(lambda: all(map(gone, before)))
    assert "adduser owner@example.org --new-password" in running.output
    assert "Password " not in running.output


def test_ctrl_c_stops_everything_quietly(running):
    running.wait_for_worker()
    everything = running.processes
    os.killpg(running.process.pid, signal.SIGINT)
    assert running.process.wait(40) == 0
    wait_for(lambda: all(map(gone, everything)))
    assert "Traceback" not in running.output


def test_a_full_disk_is_named_and_nothing_starts(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    with monkeypatch.context() as patch, pytest.raises(Refused, match="No space left"):
        patch.setattr(os, "write", fill_disk)
        up.main(["--port", str(free_ports())])


def test_a_server_that_keeps_dying_stops_the_others():
    steady = Service("site", ("-c", "input()"))
    broken = Service("worker", ("-c", "raise SystemExit(3)"))
    before = set(psutil.Process().children())
    with (
        pytest.raises(processes.Died, match="worker exited with status 3"),
        processes.Servers(steady, broken) as servers,
    ):
        wait_for(servers.revive)
    assert set(psutil.Process().children()) <= before
