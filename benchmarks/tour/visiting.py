"""Sends the request of every line of the access rules, as someone whom the line lets in."""

import gc
import json
import statistics
import time
from copy import deepcopy
from pathlib import Path

import psutil
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.urls import get_resolver
from rest_framework.test import APIClient

from projects.accounts.actions import new_token
from projects.accounts.models import User
from tests.access.test_every_route import AUDIENCES, Rule, stated_rules

# The first of these whom a rule admits is its visitor.
ROLES = ("member", "instructor", "classmate")
LATER_VISITS = 3
# Requests that do other work than their route's line in the rules.
VARIANTS = [
    Rule("GET", path, "team")
    for path in (
        "/datasets/$dataset/rows/?part=dev&sort=-bill",
        "/deployments/$deployment/live/?period=month",
        "/runs/$run/charts/confusion.svg",
    )
]
VARIANTS.append(Rule("PUT", "/api/v1/tallies/$tally/marks/$item/", "team", "categories=Gaps"))


def visit_all(words: list[str]) -> dict[str, dict[str, float]]:
    """With words, only the requests whose names hold one of them."""
    get_resolver().check()
    gc.freeze()  # As the site does.
    scene = json.loads((settings.DATA_DIR / "scene.json").read_text())
    visitors = {role: Visitor(*scene[role]) for role in ROLES}
    found = {}
    for rule in VARIANTS + _with_accepted_bodies(stated_rules()):
        name = f"{rule.method} {rule.path}"
        role = next((role for role in ROLES if role in AUDIENCES[rule.audience]), None)
        if role and name not in found and any(word in name for word in words or [""]):
            found[name] = visitors[role].time(rule)
    return found


def _with_accepted_bodies(rules: list[Rule]) -> list[Rule]:
    lines = Path(__file__).with_name("writes.txt").read_text().splitlines()
    writes = [line.split(maxsplit=2) for line in lines if not line.startswith("#")]
    accepted = [Rule(method, path, "", *body) for method, path, *body in writes]
    by_route = {(rule.method, rule.path.partition("?")[0]): rule for rule in accepted}
    return [
        by_route.get((rule.method, rule.path.partition("?")[0]), rule)._replace(
            audience=rule.audience
        )
        for rule in rules
    ]


def _drawing_time() -> float:
    """Charts are drawn by a child process."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


class Visitor:
    def __init__(self, email: str, ids: dict[str, object]) -> None:
        user, self.ids = User.objects.get(email=email), ids
        self.api = APIClient(headers={"Authorization": f"Bearer {new_token(user)}"})
        self.pages = APIClient()
        self.pages.force_login(user)
        self.cookies = deepcopy(self.pages.cookies)
        self.files = {it.name: it.read_bytes() for it in (settings.DATA_DIR / "to-send").iterdir()}
        for client in self.api, self.pages:
            client.raise_request_exception = False
            client.get("/healthz")

    def time(self, rule: Rule) -> dict[str, float]:
        cache.clear()
        first = self.send(rule)
        repeats = LATER_VISITS if first["ms"] < 500 else first["ms"] < 3_000
        later = [self.send(rule) for _ in range(repeats)] or [first]
        spent = statistics.median(each["ms"] for each in later)
        return later[-1] | {"first": first["ms"], "ms": spent}

    def send(self, rule: Rule) -> dict[str, float]:
        """What it writes is undone, so no job starts and each request finds the same site."""
        client, queries = self.api if rule.is_api else self.pages, []
        self.pages.cookies = deepcopy(self.cookies)

        def note(execute, sql, *rest):
            queries.append(sql)
            return execute(sql, *rest)

        with transaction.atomic():
            with connection.execute_wrapper(note):
                drawn, start = _drawing_time(), time.process_time()
                reply = rule.send(client, self.ids, self.files)
                spent = time.process_time() - start + _drawing_time() - drawn
            transaction.set_rollback(True)
        return {
            "ms": 1000 * spent,
            "queries": len(queries),
            "status": reply.status_code,
            "wrote": any(sql.startswith(("INSERT", "UPDATE", "DELETE")) for sql in queries),
        }
