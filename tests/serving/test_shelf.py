import threading
from collections import Counter
from dataclasses import replace

import pytest

from diagnostics.limits import MB
from serving.predict import shelf as module
from serving.predict.routes import Route
from serving.predict.shelf import Shelf
from tests.stack import wait_for


def route(file, megabytes=1, slug=None, version=1):
    return Route(slug or file, 1, version, version, file, megabytes * MB)


class Storage:
    """A file called "broken" never loads, and one called "slow" only when it is let."""

    def __init__(self):
        self.loads, self.let = Counter(), threading.Event()

    def load(self, name):
        self.loads[name] += 1
        if name == "slow":
            self.let.wait()
        return None if name == "broken" else f"model {name}"


@pytest.fixture
def storage(monkeypatch, settings):
    storage, settings.PREDICT_MEMORY_MB = Storage(), 10
    monkeypatch.setattr(module, "_load", storage.load)
    monkeypatch.setattr(module, "RETRY_SECONDS", 0)
    yield storage
    storage.let.set()


@pytest.fixture
def shelf(storage):
    return Shelf()


def test_the_least_recently_used_make_room_and_come_back_when_asked_for(shelf, storage):
    a, b, c = (route(name, 4) for name in "abc")
    for each in a, b, a, c:
        shelf.get(each)
    assert [shelf.holds(each) for each in (a, b, c)] == [True, False, True]
    assert shelf.get(b) == "model b"
    assert storage.loads == {"a": 1, "b": 2, "c": 1}


def test_a_hundred_teams_stay_within_the_budget(shelf):
    routes = [route(str(team), 1 + team % 5) for team in range(100)]
    for each in routes:
        assert shelf.get(each)
        assert sum(it.memory_bytes for it in routes if shelf.holds(it)) <= 10 * MB


def test_neither_a_huge_model_nor_retries_of_a_broken_one_push_others_out(shelf, storage):
    sound, broken = [route("a", 5), route("b", 5)], route("broken", 5)
    for each in broken, *sound:
        shelf.get(each)
    assert shelf.get(broken) is shelf.get(route("huge", 6)) is None
    assert all(map(shelf.holds, sound))
    assert "huge" not in storage.loads


def test_the_old_version_answers_under_the_new_keys_until_its_successor_is_loaded(shelf, storage):
    old = route("old", slug="a")
    new = replace(route("slow", slug="a", version=2), key_digests=frozenset(["new"]))
    shelf.get(shelf.follow({"a": old})["a"])
    assert shelf.follow({"a": new})["a"] == replace(old, key_digests=new.key_digests)
    assert shelf.get(route("other"))

    storage.let.set()
    wait_for(lambda: shelf.follow({"a": new})["a"] == new)
    assert (shelf.holds(new), shelf.holds(old), storage.loads["slow"]) == (True, False, 1)


def test_a_successor_that_cannot_be_loaded_does_not_take_over(shelf):
    old = route("old", slug="a")
    shelf.get(shelf.follow({"a": old})["a"])
    for _ in range(2):
        assert shelf.follow({"a": route("broken", slug="a", version=2)})["a"] == old


def test_nothing_is_loaded_unasked_or_kept_once_stopped(shelf, storage):
    shelf.follow({"a": route("a")})
    shelf.follow({"a": route("b", slug="a", version=2)})
    assert not storage.loads
    shelf.get(route("b"))
    shelf.follow({"a": replace(route("b", slug="a"), stopped=True)})
    assert not shelf.holds(route("b"))
