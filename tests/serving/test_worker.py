"""The gunicorn worker, in a real server, around an app that can be made to wait."""

import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import psutil
import pytest

from tests.stack import free_ports, wait_for

APP = """
import threading
from serving.predict import worker
worker.SILENCE_SECONDS = {silence}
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
def server(tmp_path, request):
    """Its parameter is how long a client may be silent: unless given, longer than any test."""
    (tmp_path / "app.py").write_text(APP.format(silence=getattr(request, "param", 600)))
    port = free_ports()
    command = [sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", "--threads=2"]
    command += ["--worker-class=serving.predict.worker.Worker", "--keep-alive=60"]
    command += ["--no-control-socket", "app:app"]
    # As many open files as macOS allows.
    command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", *command]

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, cwd=tmp_path) as process, ExitStack() as connections:

        def connect():
            """Its first request is behind it, so the next is answered by the waiting thread."""
            new = connections.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=60)))
            assert ask(new, "/", b"hello") == b"hello"
            return new

        def dial(sent=b""):
            new = connections.enter_context(socket.create_connection(("127.0.0.1", port), 60))
            new.sendall(sent)
            return new

        try:
            wait_for(listening)
            process.dial = dial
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


def everything_from(line):
    with line.makefile("rb") as replies:
        return replies.read()


CLOSING = b"POST / HTTP/1.0\r\nContent-Length: 5\r\n\r\n%05d"


def test_a_client_that_asks_before_it_sends_is_told_to_go_on(server):
    head = b"POST / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nConnection: close\r\n"
    line = server.dial(head + b"Content-Length: 2\r\n\r\n")
    assert line.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    line.sendall(b"go")
    assert everything_from(line).endswith(b"\r\n\r\ngo")


def test_a_chunked_body_is_read_and_its_connection_can_be_used_again(server):
    connection = server.connect()
    first = connection.sock
    assert ask(connection, "/", iter([b"ch", b"unks and more"])) == b"chunk"
    assert ask(connection, "/", b"next") == b"next"
    assert connection.sock is first


def test_connections_that_are_opened_early_or_closed_late_hold_up_no_other(server):
    """If each cost gunicorn's 5 s or 2 s, the last would outwait its timeout."""
    early = [server.dial() for _ in range(50)]
    late = [server.dial(CLOSING % it) for it in range(50)]
    assert everything_from(server.dial(CLOSING % 77)).endswith(b"00077")
    assert [int(everything_from(line)[-5:]) for line in late] == list(range(50))
    early[0].sendall(CLOSING % 1)
    assert everything_from(early[0]).endswith(b"00001")


def test_more_connections_than_the_server_may_open_wait_their_turn(server):
    def visit(number):
        with server.dial() as line:
            all_dialled.wait(60)
            line.sendall(CLOSING % number)
            return int(everything_from(line)[-5:])

    all_dialled = threading.Barrier(300)
    with ThreadPoolExecutor(300) as pool:
        assert list(pool.map(visit, range(300))) == list(range(300))


@pytest.mark.parametrize("server", [1], indirect=True)
def test_clients_that_fall_silent_in_a_request_give_their_threads_back(server):
    halves = (b"POST / HTTP/1.1\r\nHo", (CLOSING % 0)[:-3])
    silent = [server.dial(half) for half in halves * 2]
    assert everything_from(server.dial(CLOSING % 7)).endswith(b"00007")
    assert [everything_from(line) for line in silent] == [b""] * 4


def test_a_restart_loses_no_request(server):
    def workers():
        return {it.pid for it in psutil.Process(server.pid).children()}

    connection, old, answers = server.connect(), workers(), []
    server.send_signal(signal.SIGHUP)

    def restarted():
        answers.append(ask(connection, "/", b"still"))
        with server.dial(CLOSING % 5) as line:
            answers.append(everything_from(line)[-5:])
        return workers().isdisjoint(old)

    wait_for(restarted)
    assert set(answers) == {b"still", b"00005"}
