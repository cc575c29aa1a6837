"""Kinds of job for tests. The subject is a project, and a result is an "x" added to its `about`."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from django.conf import settings
from django.db import OperationalError, connection
from django.db.models import Value
from django.db.models.functions import Concat

from diagnostics.errors import Refused
from projects.jobs.actions import enqueue
from projects.teams.models import Project


def _leave_result(project_id):
    Project.objects.filter(pk=project_id).update(about=Concat("about", Value("x")))


def succeed(project_id, work):
    work.progress(0.5, "Halfway")
    with work.committing():
        _leave_result(project_id)


def chain(project_id, work):
    project = Project.objects.get(pk=project_id)
    with work.committing():
        enqueue(f"{__name__}.succeed", project, project=project, by=None)


def refuse(project_id, work):
    with work.committing():
        _leave_result(project_id)
        raise Refused("The column has one value.")


def crash(project_id, work):
    raise KeyError("an inner detail")


def lose_row(project_id, work):
    Project.objects.get(pk=-1)


def lose_database(project_id, work):
    raise OperationalError


def fill_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def fill_sqlite(*_):
    with connection.wrap_database_errors, closing(sqlite3.connect(":memory:")) as small:
        small.executescript("PRAGMA max_page_count = 2; CREATE TABLE a (x); CREATE TABLE b (x)")


def hold(project_id, work):
    """Names its process and a temporary file in its stage, and runs until told to go on."""
    Project.objects.get(pk=project_id)  # As every real job does, which opens its connection.
    with tempfile.NamedTemporaryFile() as scrap:
        work.progress(0.25, f"{os.getpid()} {scrap.name}")
        while not (settings.DATA_DIR / f"go-{project_id}").exists():
            time.sleep(0.02)
    succeed(project_id, work)


def die(project_id, work):
    os.kill(os.getpid(), signal.SIGKILL)


def hoard(project_id, work):
    hoarded = b"x" * (settings.JOB_MEMORY_MB + 50) * 1_000_000
    time.sleep(60)
    return hoarded


def hoard_in_child(project_id, work):
    """As a workbook is opened, and a graph is run."""
    hoarding = f"import time; hoarded = b'x' * {settings.JOB_MEMORY_MB}_000_000; time.sleep(20)"
    subprocess.run([sys.executable, "-c", hoarding], check=True)


def fit(project_id, work):
    """OpenMP, which hangs in the child of a process that has used it."""
    assert "sklearn.ensemble" in sys.modules
    from sklearn.ensemble import HistGradientBoostingClassifier

    HistGradientBoostingClassifier(max_iter=2).fit([[n] for n in range(60)], [0, 1] * 30)
    succeed(project_id, work)
