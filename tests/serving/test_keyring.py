import threading
import time

import pytest
from django.db import OperationalError

from serving import keys
from serving.predict import keyring as module
from serving.predict.keyring import CannotCheck, Keyring
from serving.predict.routes import Route


class Database:
    def __init__(self):
        self.routes, self.reads, self.down = {}, 0, False
        self.answering = threading.Event()
        self.answering.set()

    def issue(self, slug):
        key = keys.new_key()
        self.routes[slug] = Route(slug, 1, 1, 1, "file", key_digests=frozenset([keys.digest(key)]))
        return key

    def read(self):
        self.reads += 1
        self.answering.wait()
        if self.down:
            raise OperationalError("down")
        return dict(self.routes)

    def await_reads(self):
        """Two, since only the start of the second shows that the first has been taken in."""
        wanted = self.reads + 2
        while self.reads < wanted:
            time.sleep(0.005)


@pytest.fixture
def database():
    return Database()


@pytest.fixture
def keyring(database, monkeypatch):
    """It reads only when a request makes it, so that reads can be counted."""
    monkeypatch.setattr(module, "REFRESH_SECONDS", 600)
    keyring = Keyring(database.read, follow=lambda routes: routes)
    yield keyring
    database.answering.set()
    keyring.stop()


@pytest.fixture
def often(keyring, monkeypatch):
    monkeypatch.setattr(module, "REFRESH_SECONDS", 0.01)


def test_a_known_key_costs_no_query(database, keyring):
    key = database.issue("a")
    assert keyring.ready()
    assert all(keyring.find("a", key) for _ in range(100))
    assert database.reads == 1


def test_a_key_made_after_the_last_refresh_works_at_once(database, keyring):
    assert keyring.ready()
    assert keyring.find("a", database.issue("a"))


def test_guessed_keys_cost_no_query(database, keyring):
    key = database.issue("a")
    assert keyring.ready()
    for guess in ["", "wrong", "é", ".", key[:-1], key + "x", "mlr_" + "0" * 32 + key[36:]]:
        assert keyring.find("a", guess) is None
    assert database.reads == 1


def test_another_deployments_key_is_refused_for_one_query_however_often_it_comes(database, keyring):
    database.issue("a")
    other = database.issue("b")
    assert keyring.ready()
    assert not any(keyring.find(slug, other) for slug in ["a", "c"] * 50)
    assert database.reads == 2


def test_a_replaced_key_dies_with_no_request_to_prompt_it(database, keyring, often):
    old = database.issue("a")
    assert keyring.find("a", old)
    database.issue("a")
    database.await_reads()
    assert keyring.find("a", old) is None


def test_the_last_keys_outlast_an_outage_and_new_ones_follow_it(database, keyring, often):
    known = database.issue("a")
    assert keyring.ready()
    database.down = True
    new = database.issue("b")
    database.await_reads()

    assert keyring.ready()
    assert keyring.find("a", known)
    assert keyring.find("a", "wrong") is None
    with pytest.raises(CannotCheck):
        keyring.find("b", new)

    database.down = False
    database.await_reads()
    assert keyring.find("b", new)


def test_a_database_that_hangs_does_not_hang_requests(database, keyring, monkeypatch):
    known = database.issue("a")
    assert keyring.ready()
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 0.01)
    database.answering.clear()
    with pytest.raises(CannotCheck):
        keyring.find("b", database.issue("b"))
    assert keyring.find("a", known)


def test_no_key_is_called_wrong_before_the_keys_were_ever_read(database, keyring):
    database.down = True
    assert not keyring.ready()
    with pytest.raises(CannotCheck):
        keyring.find("a", database.issue("a"))


def test_a_ticket_opens_one_deployment_briefly_and_leaves_no_sample(database, keyring, monkeypatch):
    assert keyring.ready()
    database.issue("a"), database.issue("b")
    ticket = keys.new_ticket("a")
    assert keyring.find("a", ticket).keeps_requests is False
    assert keyring.find("b", ticket) is None
    monkeypatch.setattr(keys, "TICKET_SECONDS", -1)
    assert keyring.find("a", ticket) is None
