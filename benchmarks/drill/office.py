"""Runs with the site's settings. It enrols a class, and then repeats a message for each line in."""

import json
import sys
import uuid
from datetime import timedelta

import django

TEAMS = 3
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


def enrol() -> list[dict[str, object]]:
    from django.core.management import call_command
    from django.db import connection
    from django.utils import timezone

    from projects.accounts.actions import generate_password, hand_over, new_token
    from projects.courses.actions import Setup, create_course

    call_command("migrate", verbosity=0, skip_checks=True)
    for statement in ["CREATE TABLE drill_ending (job bigint)", *WATCH_ENDINGS[connection.vendor]]:
        connection.cursor().execute(statement)
    teacher = hand_over("teacher@example.org", None, verified=True)
    teacher.is_instructor = True
    course = create_course(Setup("Example course", "UTC"), by=teacher)
    due = timezone.now() + timedelta(days=1)
    milestone = course.milestones.create(title="Baseline", due=due, asks_run=True)
    seats = []
    for number in range(TEAMS):
        email, password = f"student{number}@example.org", generate_password()
        user = hand_over(email, password, verified=True)
        team = course.projects.create(name=f"Team {number}")
        course.enrolments.create(team=team, user=user, email=email)
        team.memberships.create(user=user, role="owner")
        account = {"email": email, "password": password, "token": new_token(user)}
        seats.append({**account, "team": team.pk, "milestone": milestone.pk})
    connection.close()
    return seats


def repeat_a_message() -> None:
    from config.celery import app
    from projects.jobs.nudges import TASK

    same = str(uuid.uuid4())
    for _ in range(2):
        app.send_task(TASK, task_id=same, retry_policy={"max_retries": 50})


if __name__ == "__main__":
    django.setup()
    print(json.dumps(enrol()), flush=True)
    for _ in sys.stdin:
        repeat_a_message()
        print("sent", flush=True)
