"""Stands in for the site beside a real worker: one request a line in, one answer a line out."""

import json
import sys

import django

django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402

from config.celery import app  # noqa: E402
from projects.accounts.models import User  # noqa: E402
from projects.jobs import actions, nudges  # noqa: E402
from projects.jobs.models import Job  # noqa: E402
from projects.teams.actions import create_project  # noqa: E402

call_command("migrate", verbosity=0, skip_checks=True)
owner = User.objects.create(email="owner@example.org")


def queue(kind, times=1):
    """For a new team. Answers with the jobs' ids."""
    project = create_project(kind, by=owner)
    path = f"tests.projects.jobs.kinds.{kind}"
    return [actions.enqueue(path, project, project=project, by=owner).pk for _ in range(times)]


def look(pk):
    fields = "status", "stage", "error", "attempt", "interruptions", "project", "project__about"
    return Job.objects.values(*fields).get(pk=pk)


def cancel(pk):
    actions.cancel(Job.objects.get(pk=pk), by=owner)


def retry(pk):
    actions.retry(Job.objects.get(pk=pk), by=owner)


def publish(times):
    for _ in range(times):
        app.send_task(nudges.TASK)


def drop_connections():
    """Every other connection to this database, as a restart of Postgres would."""
    connection.cursor().execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )


for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(globals()[name](*arguments)), flush=True)
