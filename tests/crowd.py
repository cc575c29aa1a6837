"""Signed-in students at a running site, at little cost to the machine that they share.

`python -m tests.crowd TEAMS SEATS`, in the site's environment, makes their course.
"""

import json
import sys
import time
from dataclasses import dataclass
from datetime import timedelta
from http.client import HTTPConnection, HTTPMessage
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from urllib3 import encode_multipart_formdata

from tests.stack import wait_for

CSRF = "c" * 32
PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    text: str
    seconds: float

    @property
    def json(self):
        return json.loads(self.text)


def call(port, path, body=None, headers=None, method=None):
    """GET, or POST when there is a body. A redirect is not followed."""
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    began = time.perf_counter()
    try:
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        reply = connection.getresponse()
        text = reply.read().decode(errors="replace")
        return Reply(reply.status, reply.headers, text, time.perf_counter() - began)
    finally:
        connection.close()


def predict(deployment, rows):
    """`deployment` is as the API answered when it was made."""
    url = urlsplit(deployment["predict_url"])
    headers = {"Authorization": f"Bearer {deployment['key']}", "Content-Type": "application/json"}
    return call(url.port, url.path, json.dumps({"rows": rows}), headers)


class Student:
    """`page` and `api` give the reply, whatever it is. The rest insist on success.

    A `file` among the fields is a name and bytes. A Path in place of the fields is that file.
    """

    # How long a job may take, and how often to ask.
    patience, every = 900, 0.03

    def __init__(self, port, session, token):
        self.port, self.session, self.token = port, session, token

    def page(self, path, form=None):
        headers = {"Cookie": f"sessionid={self.session}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        body, kind = _encoded(form, "application/x-www-form-urlencoded", urlencode)
        return self.send(path, body, headers | kind, None)

    def api(self, route, body=None, *, method=None, key=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        headers |= {"Idempotency-Key": key} if key else {}
        body, kind = _encoded(body, "application/json", json.dumps)
        return self.send(f"/api/v1/{route}", body, headers | kind, method)

    def send(self, path, body, headers, method):
        return call(self.port, path, body, headers, method)

    def read(self, path, form=None):
        reply = self.page(path, form)
        assert reply.status == 200, (path, reply.status)
        return reply.text

    def ask(self, route, body=None, **options):
        reply = self.api(route, body, **options)
        assert reply.status < 300, reply.text
        return reply.json if reply.text else None

    def make(self, route, body):
        """Starts background work through the API, and waits until it is done."""
        return self.done(f"{route.split('/')[-2]}/{self.ask(route, body)['id']}/")

    def done(self, route):
        made = self.ended(route)
        assert made["status"] == "done", made["error"]
        return made

    def ended(self, route):
        def look():
            if (made := self.ask(route))["status"] not in ("queued", "running"):
                return made
            self.meanwhile()
            return None

        return wait_for(look, self.patience, self.every)

    def meanwhile(self):
        """Called while it waits for a job."""

    def split(self, project, table, target):
        """From a table, as a Path or the bytes of a CSV file, to the id of its split."""
        upload = table if isinstance(table, Path) else {"file": ("table.csv", table)}
        dataset = self.make(f"projects/{project}/datasets/", upload)
        self.ask(f"projects/{project}/goals/", {"target": target})
        return self.make(f"datasets/{dataset['id']}/splits/", {})["id"]

    def diagnosed(self, table, target, model="boosting"):
        """From the upload to a finished run, in a new project."""
        split = self.split(self.ask("projects/", {"name": target})["id"], table, target)
        return self.make(f"splits/{split}/runs/", {"model": model})


def _encoded(fields, kind, encode):
    if fields is None:
        return None, {}
    if isinstance(fields, Path):
        fields = {"file": (fields.name, fields.read_bytes())}
    if "file" in fields:
        body, kind = encode_multipart_formdata(fields)
    else:
        body = encode(fields).encode()
    return body, {"Content-Type": kind}


def sign_up(stack, email="bench@example.org"):
    """One account outside any course."""
    password, token = stack.add_user(email)
    form = {"login": email, "password": password}
    reply = Student(stack.port, "", token).page("/accounts/login/", form)
    cookies = SimpleCookie("; ".join(reply.headers.get_all("Set-Cookie")))
    return Student(stack.port, cookies["sessionid"].value, token)


@dataclass(frozen=True)
class Team:
    project: int
    milestone: int
    students: list[Student]


def enrol(stack, teams, seats):
    return [
        Team(project, milestone, [Student(stack.port, *keys) for keys in people])
        for project, milestone, people in stack.printed_by("tests.crowd", teams, seats)
    ]


def _make_course(teams, seats):
    from django.test import Client
    from django.utils import timezone

    from projects.accounts.actions import hand_over, new_token
    from projects.courses.actions import Setup, create_course
    from projects.reviews.checklist import CHECKS

    teacher = hand_over("teacher@example.org", None, verified=True)
    teacher.is_instructor = True
    course = create_course(Setup("Example course", "UTC"), by=teacher)
    milestone = course.milestones.create(
        title="Diagnosis",
        due=timezone.now() + timedelta(days=1),
        asks_run=True,
        asks_diagnosis=True,
        checks=list(CHECKS),
    )
    for number in range(1, teams + 1):
        team, people = course.projects.create(name=f"Team {number}"), []
        for seat in range(seats):
            user = hand_over(f"student-{number}-{seat}@example.org", None, verified=True)
            course.enrolments.create(team=team, user=user, email=user.email)
            team.memberships.create(user=user, role="member")
            (browser := Client()).force_login(user)
            people.append((browser.cookies["sessionid"].value, new_token(user)))
        yield team.pk, milestone.pk, people


if __name__ == "__main__":
    import django
    from django.db import transaction

    django.setup()
    with transaction.atomic():
        print(json.dumps(list(_make_course(*map(int, sys.argv[1:])))))
