"""Many signed-in students at a running site, at little cost to the machine that they share.

`python -m tests.crowd TEAMS SEATS`, in the site's environment, makes their course.
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import timedelta
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from urllib.parse import urlencode

from urllib3 import encode_multipart_formdata

CSRF = "c" * 32


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    text: str
    seconds: float

    @property
    def json(self):
        return json.loads(self.text)


def call(port, path, body=None, headers=None):
    """GET, or POST when there is a body. A redirect is not followed."""
    connection, began = HTTPConnection("127.0.0.1", port, timeout=120), time.perf_counter()
    try:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        reply = connection.getresponse()
        text = reply.read().decode(errors="replace")
        return Reply(reply.status, reply.headers, text, time.perf_counter() - began)
    finally:
        connection.close()


@dataclass(frozen=True)
class Student:
    port: int
    session: str
    token: str

    def page(self, path, form=None):
        """A `file` in the form is a name and bytes."""
        headers = {"Cookie": f"sessionid={self.session}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        return self._send(path, form, headers, "application/x-www-form-urlencoded", urlencode)

    def api(self, route, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._send(f"/api/v1/{route}", body, headers, "application/json", json.dumps)

    def _send(self, path, fields, headers, kind, encode):
        if fields is None:
            return call(self.port, path, None, headers)
        if "file" in fields:
            body, kind = encode_multipart_formdata(fields)
        else:
            body = encode(fields).encode()
        return call(self.port, path, body, headers | {"Content-Type": kind})

    def make(self, route, body):
        """Starts background work through the API, and waits until it is done."""
        reply = self.api(route, body)
        assert reply.status == 201, reply.text
        own = f"{route.split('/')[-2]}/{reply.json['id']}/"
        while (made := self.api(own).json)["status"] in ("queued", "running"):
            time.sleep(0.1)
        assert made["status"] == "done", made["error"]
        return made

    def split(self, project, content, target):
        """From a table's bytes to the id of its split."""
        dataset = self.make(f"projects/{project}/datasets/", {"file": ("table.csv", content)})
        self.api(f"projects/{project}/goals/", {"target": target})
        return self.make(f"datasets/{dataset['id']}/splits/", {})["id"]


@dataclass(frozen=True)
class Team:
    project: int
    milestone: int
    students: list[Student]


def enrol(stack, teams, seats):
    made = subprocess.run(
        [sys.executable, "-m", "tests.crowd", str(teams), str(seats)],
        env=stack.env | {"DJANGO_SETTINGS_MODULE": "config.settings.site"},
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        check=True,
    )
    return [
        Team(project, milestone, [Student(stack.port, *keys) for keys in people])
        for project, milestone, people in json.loads(made.stdout)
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
