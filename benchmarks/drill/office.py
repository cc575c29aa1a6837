"""Runs with the site's settings. It has endings noted, and repeats a message for each line in."""

import sys
import uuid

import django
from django.db import connection

# The row holds only a job's last state, so the database itself is asked to note every ending.
_ENDS = "OLD.status <> NEW.status AND NEW.status IN ('done', 'failed', 'cancelled')"
_NOTE = "INSERT INTO drill_ending VALUES (NEW.id);"
_TRIGGER = f"CREATE TRIGGER ending AFTER UPDATE ON jobs_job FOR EACH ROW WHEN ({_ENDS})"
WATCH_ENDINGS = {
    "sqlite": [f"{_TRIGGER} BEGIN {_NOTE} END"],
    "postgresql": [
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN {_NOTE} RETURN NULL; END $$",
        f"{_TRIGGER} EXECUTE FUNCTION note()",
    ],
}


def watch_endings() -> None:
    for statement in ["CREATE TABLE drill_ending (job bigint)", *WATCH_ENDINGS[connection.vendor]]:
        connection.cursor().execute(statement)
    connection.close()


def repeat_a_message() -> None:
    from config.celery import app
    from projects.jobs.nudges import TASK

    same = str(uuid.uuid4())
    for _ in range(2):
        app.send_task(TASK, task_id=same, retry_policy={"max_retries": 50})


if __name__ == "__main__":
    django.setup()
    watch_endings()
    print("ready", flush=True)
    for _ in sys.stdin:
        repeat_a_message()
        print("sent", flush=True)
