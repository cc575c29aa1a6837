"""Every route, as every role, against rules.txt."""

import json
import re
from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import parse_qsl

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver, resolve
from rest_framework.test import APIClient

from tests.access.scene import set_scene

# The member, reviewer and assistant are Red's; the classmate and the other assistant are Blue's.
SUPERVISORS = {"assistant", "instructor"}
STAFF = SUPERVISORS | {"other assistant"}
STUDENTS = {"member", "classmate"}
RED = SUPERVISORS | {"member", "reviewer"}
SIGNED_IN = RED | STAFF | STUDENTS | {"owner", "outsider"}
AUDIENCES = {
    "public": SIGNED_IN | {"anonymous"},
    "signed-in": SIGNED_IN,
    "nobody": set(),
    "project": RED | {"owner"},
    "team": {"member", "owner"},
    "owners": {"owner", "instructor"},
    "describers": {"owner", "instructor", "member"},
    "course": STAFF | STUDENTS,
    "staff": STAFF,
    "students": STUDENTS,
    "team-makers": STUDENTS | {"instructor"},
    "supervisors": SUPERVISORS,
    "red": RED,
    "red-and-peer": RED | {"classmate"},
    **{role: {role} for role in ("member", "classmate", "instructor")},
}
# Who may learn that a thing exists, by the first name in its path. All others must get a 404.
KNOWN_TO = defaultdict(
    lambda: "project",
    dict.fromkeys(("course", "student", "post", "milestone"), "course")
    | {"red": "red", "submission": "red", "peer_submission": "red-and-peer"}
    | {"peer_review": "classmate", "notification": "member", "token": "public", "": "public"},
)
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class Rule(NamedTuple):
    method: str
    path: str
    audience: str
    body: str = ""

    @property
    def is_api(self):
        return self.path.startswith("/api/")

    @property
    def route(self):
        return resolve(re.sub(r"\$\w+", "1", self.path).partition("?")[0]).route

    @property
    def known_to(self):
        names = re.findall(r"\$(\w+)", self.path)
        return AUDIENCES[KNOWN_TO[names[0] if names else ""]]

    def send(self, client, ids, files=None):
        path, text = (Template(it).substitute(ids) for it in (self.path, self.body))
        body = json.loads(text) if text.startswith("{") else dict(parse_qsl(text))
        if "file" in body:
            content = (files or {}).get(body["file"], b"email,age\nzoe@example.org,20\n")
            body["file"] = SimpleUploadedFile("rows.csv", content)
        sent = {"data": body, "format": "json" if text.startswith("{") else "multipart"}
        reply = getattr(client, self.method.lower())(path, **({} if self.method == "GET" else sent))
        if reply.streaming:
            b"".join(reply.streaming_content)
        return reply


def stated_rules():
    lines = Path(__file__).with_name("rules.txt").read_text(encoding="utf-8").splitlines()
    stated = [line.split(maxsplit=3) for line in lines if line and not line.startswith("#")]
    return [Rule(method, *rest) for methods, *rest in stated for method in methods.split("+")]


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def test_every_route_and_every_method_of_the_api_has_a_rule():
    stated = defaultdict(set)
    for rule in stated_rules():
        stated[rule.route].add(rule.method)
    missing = []
    for route, view in routes():
        offered = [it for it in METHODS if hasattr(getattr(view, "cls", None), it.lower())]
        if route not in stated or not stated[route].issuperset(offered):
            missing.append(route)
    assert missing == []


def ask(rule, person, ids):
    """The status, and whether anything was written. Whatever was, is undone."""
    client, wrote = APIClient(raise_request_exception=False), []
    if person and rule.is_api:
        client.defaults = person.api.defaults
    elif person:
        client.cookies = deepcopy(person.pages.cookies)

    def note(execute, sql, *rest):
        wrote.append(sql.startswith(("INSERT", "UPDATE", "DELETE")))
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        reply = rule.send(client, ids)
        transaction.set_rollback(True)
    to_sign_in = reply.get("Location", "").startswith("/accounts/login/?next=")
    return 401 if to_sign_in else reply.status_code, any(wrote)


def fault_in(rule, role, status, wrote):
    if role in AUDIENCES[rule.audience]:
        # A write may be turned down for its body, but not for its sender.
        expected = (200, 302) if rule.method == "GET" else (200, 201, 204, 302, 400)
        return None if status in expected else f"is kept out with {status}"
    if role == "anonymous" and "$" in rule.path:
        expected = (401,)
    elif role == "anonymous":
        expected = (401, 404)
    else:
        expected = (403, 404) if role in rule.known_to else (404,)
    if wrote or status not in expected:
        return f"gets {status}{' and writes' * wrote}, not {' or '.join(map(str, expected))}"
    return None


def test_each_role_gets_what_the_rules_say_and_nothing_else(classroom, jobs_run, settings):
    scene, rules, faults = set_scene(classroom), stated_rules(), []
    for rule in rules:
        for role, (person, ids) in scene.items():
            if fault := fault_in(rule, role, *ask(rule, person, ids)):
                faults.append(f"{rule.method} {rule.path} {rule.body}: {role} {fault}")

    # A page does not declare its methods, so the one that has no rule is tried too.
    stated = {(rule.method, rule.route) for rule in rules}
    for rule in rules:
        other = rule._replace(method="POST" if rule.method == "GET" else "GET", body="")
        allowed = AUDIENCES[rule.audience]
        if allowed and not rule.is_api and (other.method, rule.route) not in stated:
            status, wrote = ask(other, *scene["member" if "member" in allowed else max(allowed)])
            if wrote or status not in ((405,) if other.method == "GET" else (200, 302, 405)):
                faults.append(f"{other.method} {other.path} has no rule, and answers {status}")
    assert not faults, "\n".join(faults)
