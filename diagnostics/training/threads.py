"""Fits run side by side on threads: they share the encoded rows, and work inside any worker."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from diagnostics.progress import Progress, silent

Result = TypeVar("Result")


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@contextmanager
def fitting() -> Iterator[None]:
    """Its settings are the whole process's, so calls that overlap must share an outer one."""
    # BLAS rounds differently on more threads, and a fit's result must not depend on the machine's
    # load. Warnings are swallowed because each fit reports whether it converged.
    with _controller().limit(limits=1, user_api="blas"), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        yield


def run_all(
    tasks: Sequence[Callable[[], Result]],
    *,
    costs: Sequence[float] | None = None,
    progress: Progress = silent,
    stage: str = "Fitting",
) -> list[Result]:
    """Results in the order of the tasks. The costliest start first, so that none ends alone."""
    costs = costs or [1] * len(tasks)
    pool = ThreadPoolExecutor(cores())
    with fitting():
        try:
            order = sorted(range(len(tasks)), key=lambda index: -costs[index])
            futures = {pool.submit(_on_one_thread, tasks[index]): index for index in order}
            results, spent = {}, 0.0
            progress(0, stage)
            for future in as_completed(futures):
                results[futures[future]] = future.result()
                spent += costs[futures[future]]
                progress(spent / sum(costs), f"{stage} ({len(results)} of {len(tasks)} fits done)")
        finally:
            pool.shutdown(cancel_futures=True)
    return [results[index] for index in range(len(tasks))]


def with_openmp(threads: int, task: Callable[[], Result]) -> Result:
    with _controller().select(user_api="openmp").limit(limits=threads):
        return task()


def _on_one_thread(task: Callable[[], Result]) -> Result:
    # OpenMP's limit belongs to the thread that sets it.
    return with_openmp(1, task)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
