"""The command line of each server, shared by `mlrounds up` and `mlrounds serve`."""

import argparse
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from diagnostics.errors import Refused

JOBS_AT_ONCE = 2
# Where cores are short, a page or a prediction should not wait for a model that is training.
WORKER_NICENESS = 10


@dataclass(frozen=True)
class Service:
    title: str
    arguments: tuple[str, ...]
    """For the Python that runs this."""
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def command(self) -> list[str]:
        return [sys.executable, *self.arguments]

    @property
    def environment(self) -> dict[str, str]:
        # The operator's own variables win.
        return {
            **self.variables,
            **os.environ,
            "PYTHONSAFEPATH": "1",
            "MLROUNDS_DATA_DIR": str(data_folder()),
            # macOS otherwise aborts a forked child that touches a system framework.
            "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
        }


def site(host: str, port: int, workers: int) -> Service:
    return Service(
        "site",
        # The default kind of worker is killed 30 s into a long upload.
        (*_gunicorn(host, port, workers, "gthread"), "--threads=8", "config.wsgi"),
        # Otherwise each thread keeps its own heap, and Arrow keeps what it has freed.
        {"MALLOC_ARENA_MAX": "2", "ARROW_DEFAULT_MEMORY_POOL": "system"},
    )


def predict(host: str, port: int, workers: int) -> Service:
    gunicorn = _gunicorn(host, port, workers, "serving.predict.worker.Worker")
    return Service(
        "prediction server",
        (*gunicorn, "--threads=16", "--preload", "config.predict_wsgi"),
        # Each thread would otherwise keep its own heap.
        {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
    )


def worker(jobs: int) -> Service:
    celery = ("-m", "celery", "--app=config.celery", "--quiet", "worker")
    # A prefork child may not start a fork server, so each job's supervisor is a thread.
    pool = ("--pool=threads", f"--concurrency={jobs}")
    alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    # OpenMP's threads spin while they wait, which makes boosting ten times slower or worse as
    # soon as two jobs, or a job and the site, want the same core.
    return Service("worker", (*celery, *pool, *alone), {"OMP_WAIT_POLICY": "PASSIVE"})


def _gunicorn(host: str, port: int, workers: int, kind: str) -> tuple[str, ...]:
    return (
        *("-m", "gunicorn", "--config=python:config.running.lifeline"),
        f"--bind={address(host, port)}",
        f"--workers={workers}",
        f"--worker-class={kind}",
        "--timeout=120",
        "--graceful-timeout=8",
        "--log-level=warning",
        "--no-control-socket",
    )


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def data_folder() -> Path:
    try:
        from config.settings.base import DATA_DIR
    except OSError as error:
        raise Refused(
            f"The data folder cannot be used ({error.strerror}: {error.filename}). "
            "Set MLROUNDS_DATA_DIR to a folder that you can write to."
        ) from error
    return DATA_DIR


def empty_folder() -> Path:
    """Where servers run, because gunicorn and Celery import from the current folder."""
    folder = data_folder() / "empty"
    folder.mkdir(exist_ok=True)
    return folder


def port_number(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65535:
        raise argparse.ArgumentTypeError(f"{text} is not a port from 1 to 65534")
    return int(text)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("mlrounds serve", description="Run one of the three servers.")
    parser.add_argument("server", choices=["site", "predict", "worker"])
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--port", type=port_number, help="8000 for the site, 8001 to predict")
    parser.add_argument("--workers", type=count, help="processes, or the worker's jobs at once")
    options = parser.parse_args(arguments)

    if options.server == "site":
        service = site(options.host, options.port or 8000, options.workers or 1)
    elif options.server == "predict":
        service = predict(options.host, options.port or 8001, options.workers or 1)
    else:
        service = worker(options.workers or JOBS_AT_ONCE)
        os.nice(WORKER_NICENESS)
    os.chdir(empty_folder())
    os.execve(sys.executable, service.command, service.environment)
