import sqlite3
from contextlib import ExitStack, closing

import psutil
import pytest
import redis

from tests.projects.jobs.rig import MEMORY_MB, Rig
from tests.servers import Redis, new_database
from tests.stack import gone, wait_for


@pytest.fixture(scope="module", params=["postgres", "sqlite"])
def shared(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worker")
    with ExitStack() as stack:
        if request.param == "sqlite":
            rig = Rig(folder)
        else:
            database = stack.enter_context(new_database())
            broker = stack.enter_context(closing(Redis(folder)))
            rig = Rig(folder, broker, DATABASE_URL=database, REDIS_URL=broker.url)
        yield stack.enter_context(closing(rig))


@pytest.fixture
def rig(shared):
    shared.start_worker()
    return shared


def messages_in_broker(rig):
    if rig.redis:
        with redis.Redis.from_url(rig.redis.url) as broker:
            return broker.llen("mlrounds")
    with closing(sqlite3.connect(rig.folder / "broker.sqlite3", timeout=30)) as broker:
        return broker.execute("SELECT count(*) FROM message").fetchone()[0]


def test_one_fit_after_another_runs_with_scikit_learn_already_imported(rig):
    jobs = rig.ask("queue", "fit", 2)
    assert [rig.ended(job).status for job in jobs] == ["done", "done"]


def test_a_job_can_queue_the_next(rig):
    job = rig.queue("chain")
    assert rig.ended(job).status == "done"
    assert rig.ended(job + 1).results == 1


def test_a_refusal_becomes_the_error_and_leaves_no_result(rig):
    end = rig.ended(rig.queue("refuse"))
    assert (end.status, end.error, end.results) == ("failed", "The column has one value.", 0)


def test_repeated_messages_run_a_job_once_and_leave_the_broker_empty(rig):
    job = rig.queue("hold")
    rig.holding(job)
    rig.ask("publish", 20)
    wait_for(lambda: messages_in_broker(rig) == 0)
    rig.let_go(job)
    end = rig.ended(job)
    assert (end.status, end.attempt, end.results) == ("done", 1, 1)


def test_another_team_is_served_while_one_has_a_long_queue(rig):
    long_queue = rig.ask("queue", "hold", 5)
    rig.holding(long_queue[0])
    assert rig.ended(rig.queue("succeed")).status == "done"
    assert [rig.look(job).status for job in long_queue] == ["running"] + ["queued"] * 4
    rig.let_go(long_queue[0])
    assert rig.ended(long_queue[-1]).results == 5


def test_cancelling_ends_the_process_and_clears_its_files_and_a_retry_starts_afresh(rig):
    job = rig.queue("hold")
    child, scrap = rig.holding(job)
    rig.ask("cancel", job)
    wait_for(lambda: gone(child) and not scrap.exists())
    assert (rig.look(job).status, rig.look(job).results) == ("cancelled", 0)
    rig.let_go(job)
    rig.ask("retry", job)
    assert (rig.ended(job).status, rig.look(job).results) == ("done", 1)


def test_a_killed_child_costs_one_try(rig):
    job = rig.queue("hold")
    rig.holding(job)[0].kill()
    rig.let_go(job)
    end = rig.ended(job)
    assert (end.status, end.interruptions, end.results) == ("done", 1, 1)


def test_a_job_that_always_dies_is_given_up_after_five_tries(rig):
    end = rig.ended(rig.queue("die"))
    assert (end.status, end.attempt) == ("failed", 5)
    assert "interrupted 5 times" in end.error


@pytest.mark.parametrize("kind", ["hoard", "hoard_in_child"])
def test_the_memory_limit_fails_a_job_without_another_try(rig, kind):
    end = rig.ended(rig.queue(kind))
    assert (end.status, end.attempt) == ("failed", 1)
    assert f"memory limit of {MEMORY_MB} MB" in end.error


def test_jobs_survive_losing_redis_and_every_database_connection(rig):
    if not rig.redis:
        pytest.skip("SQLite has no servers to lose")
    running = rig.queue("hold")
    rig.holding(running)
    rig.redis.close()
    try:
        rig.ask("drop_connections")
        assert rig.ended(rig.queue("succeed")).status == "done"
    finally:
        rig.redis.start()
    rig.let_go(running)
    end = rig.ended(running)
    assert (end.status, end.attempt, end.results) == ("done", 1, 1)


def test_a_worker_outlasts_a_redis_that_refuses_writes(rig):
    if not rig.redis:
        pytest.skip("SQLite has no servers to lose")
    rig.ended(rig.queue("succeed"))
    with redis.Redis.from_url(rig.redis.url) as broker:
        broker.config_set("min-replicas-to-write", 1)
        try:
            # A worker that had exited would not be refused again and again.
            wait_for(lambda: broker.info().get("errorstat_NOREPLICAS", {"count": 0})["count"] > 5)
        finally:
            broker.config_set("min-replicas-to-write", 0)
    assert rig.ended(rig.queue("succeed")).status == "done"
    assert rig.worker.poll() is None


def test_a_killed_worker_leaves_no_process_behind_and_the_next_finishes_its_job(rig):
    job = rig.queue("hold")
    _, scrap = rig.holding(job)
    descendants = psutil.Process(rig.worker.pid).children(recursive=True)
    rig.worker.kill()
    rig.worker.wait()
    wait_for(lambda: all(map(gone, descendants)))
    assert not scrap.exists()
    rig.let_go(job)
    rig.start_worker()
    end = rig.ended(job)
    assert (end.status, end.interruptions, end.results) == ("done", 1, 1)


def test_a_clean_stop_requeues_for_free_and_the_time_limit_then_applies(rig):
    job = rig.queue("hold")
    child, _ = rig.holding(job)
    rig.stop_worker()
    assert gone(child)
    assert (rig.look(job).status, rig.look(job).interruptions) == ("queued", 0)

    rig.start_worker(MLROUNDS_JOB_SECONDS="1")
    end = rig.ended(job)
    rig.stop_worker()
    assert (end.status, end.attempt) == ("failed", 2)
    assert "time limit of 1 s" in end.error


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_worker_that_ends_during_the_first_compile_takes_it_along(rig, tmp_path, ending):
    if rig.redis:
        pytest.skip("The broker plays no part")
    rig.stop_worker()
    rig.start_worker(NUMBA_CACHE_DIR=str(tmp_path))
    worker = psutil.Process(rig.worker.pid)
    # Numba makes this folder on import, and fills it as it compiles.
    wait_for(lambda: any(tmp_path.iterdir()))
    descendants = worker.children()
    getattr(rig.worker, ending)()
    rig.worker.wait(60)
    wait_for(lambda: all(map(gone, descendants)))
    assert len(list(tmp_path.rglob("*.nbi"))) <= 1  # Left alone, it compiles every loop.
