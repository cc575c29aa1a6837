"""The gunicorn worker, in a real server, around an app that can be made to wait."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import pytest

from tests.stack import free_ports, wait_for

APP = """
import threading
gate, waiting = threading.Event(), []

def app(environ, start_response):
    path = environ["PATH_INFO"]
    if path == "/fail":
        raise ValueError
    if path == "/wait":
        waiting.append(1)
        gate.wait()
    if path == "/open":
        gate.set()
    start_response("200 OK", [])
    return [b"%d" % len(waiting) if path == "/waiting" else environ["wsgi.input"].read(5)]
"""


@pytest.fixture
def server(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    port = free_ports()
    command = [sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", "--threads=2"]
    command += ["--worker-class=serving.predict.worker.Worker", "--keep-alive=60"]
    command += ["--no-control-socket", "app:app"]

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, cwd=tmp_path) as process, ExitStack() as connections:

        def connect():
            """Its first request is behind it, so the next is answered by the waiting thread."""
            new = connections.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=60)))
            assert ask(new, "/", b"hello") == b"hello"
            return new

        try:
            wait_for(listening)
            process.connect = connect
            yield process
        finally:
            process.terminate()


def ask(connection, path, body=None):
    connection.request("POST", path, body)
    return connection.getresponse().read()


def test_each_of_many_clients_gets_its_own_answers_on_one_connection(server):
    def converse(client):
        connection = server.connect()
        first, words = connection.sock, [b"%d-%d" % (client, n) for n in range(100)]
        # The app leaves the end of each body unread.
        answers = [ask(connection, "/", word.ljust(5 + 50 * client)).strip() for word in words]
        return answers == words and connection.sock is first

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(converse, range(6)))


def test_slow_requests_and_a_stalled_upload_hold_up_no_other(server):
    slow, stalled, quick = server.connect(), server.connect(), server.connect()
    slow.request("POST", "/wait", b"slow")
    stalled.request("POST", "/", b"ha", {"Content-Length": "4"})
    wait_for(lambda: ask(quick, "/waiting") == b"1")
    ask(quick, "/open")
    stalled.send(b"lf")
    assert (slow.getresponse().read(), stalled.getresponse().read()) == (b"slow", b"half")
    assert ask(slow, "/", b"again") == ask(stalled, "/", b"again") == b"again"


def test_requests_sent_without_waiting_are_all_answered(server):
    line = server.connect().sock
    request = b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n%b\r\n%b"
    line.sendall(request % (b"", b"one") + request % (b"Connection: close\r\n", b"two"))
    with line.makefile("rb") as replies:
        _, first, second = replies.read().split(b"HTTP/1.1 200 OK")
    assert (first[-7:], second[-7:]) == (b"\r\n\r\none", b"\r\n\r\ntwo")


def test_a_failure_or_a_client_that_leaves_costs_only_its_own_connection(server):
    failing, leaving, other = server.connect(), server.connect(), server.connect()
    failing.request("POST", "/fail")
    assert failing.getresponse().status == 500
    leaving.request("POST", "/", b"ha", {"Content-Length": "4"})
    leaving.close()
    assert ask(other, "/", b"fine") == b"fine"


def test_a_request_under_way_is_answered_before_the_server_stops(server):
    stalled, other = server.connect(), server.connect()
    stalled.request("POST", "/", b"ha", {"Content-Length": "4"})
    server.terminate()
    # The worker closes each connection after its answer once it knows that it is stopping.
    wait_for(lambda: ask(other, "/", b"fine") and other.sock is None)
    stalled.send(b"lf")
    assert stalled.getresponse().read() == b"half"
    stalled.close()
    assert server.wait(60) == 0
