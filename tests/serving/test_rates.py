import socket
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from serving.predict import rates
from serving.predict.rates import Limiter, MemoryCounter, RedisCounter
from serving.predict.routes import Route
from tests.servers import Redis
from tests.serving.conftest import ROW
from tests.stack import wait_for

FIVE = Route("a", 1, 1, 1, "file", rate_limit=5)


def admitted(workers, route, requests):
    return sum(not worker.wait(route) for worker in islice(cycle(workers), requests))


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(rates, "time", clock)
    return clock


@pytest.fixture
def workers():
    counter = MemoryCounter()
    return [Limiter(counter) for _ in range(3)]


def test_workers_share_one_limit_and_say_when_the_minute_ends(workers, clock):
    assert admitted(workers, FIVE, 20) == 5
    assert admitted(workers, replace(FIVE, slug="b", deployment_id=2), 20) == 5
    clock.now += 42.5
    assert [worker.wait(FIVE) for worker in workers] == [18, 18, 18]
    clock.now += 18
    assert admitted(workers, FIVE, 20) == 5


def test_a_new_limit_applies_at_once(workers, clock):
    admitted(workers, FIVE, 20)
    assert admitted(workers, replace(FIVE, rate_limit=8), 20) == 8


def test_a_large_limit_seldom_asks_the_shared_count_and_loses_under_one_percent(clock):
    counter, route = Mock(wraps=MemoryCounter()), replace(FIVE, rate_limit=100_000)
    idle, busy = Limiter(counter), Limiter(counter)
    assert 99_000 < admitted([idle], route, 50_000) + admitted([busy], route, 70_000) <= 100_000
    assert counter.add.call_count < 2_000


def test_machines_share_a_limit_through_redis_and_answer_without_it(tmp_path, clock):
    with closing(Redis(tmp_path)) as redis:
        wait_for(lambda: answers(redis))
        machines = [Limiter(RedisCounter(redis.url)) for _ in range(2)]
        assert admitted(machines, FIVE, 20) == 5
        assert 0 < machines[0].wait(FIVE) <= 60

        redis.close()
        assert admitted(machines, replace(FIVE, slug="b", deployment_id=2), 20) == 10

        redis.start()
        wait_for(lambda: answers(redis))
        clock.now += rates.REDIS_RETRY_SECONDS
        assert admitted(machines, replace(FIVE, slug="c", deployment_id=3), 20) == 5


def answers(redis):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", redis.port))


def test_past_the_limit_is_a_429_and_a_wrong_key_spends_nothing(serve, run):
    ask, body = serve(run, rate_limit=2), {"rows": [ROW]}
    assert ask(body, Authorization="Bearer wrong").status_code == 401
    assert [ask(body).status_code for _ in range(2)] == [200, 200]
    refusal = ask(body)
    assert refusal.status_code == 429
    assert 0 < int(refusal["Retry-After"]) <= 60
    assert "2 requests a minute" in refusal.json()["detail"]
