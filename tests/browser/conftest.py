"""Real Chromium against the real stack. One of each serves every test in this folder."""

import os
import shutil
import uuid
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import Visitor
from tests.conftest import needs
from tests.servers import Redis, new_database
from tests.stack import running_stack

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)

# Generous, because a page may be waiting for a job on a busy machine.
expect.set_options(timeout=90_000)


# Not for the whole session: while Playwright's event loop runs, Django refuses to query.
@pytest.fixture(scope="module")
def browser():
    needs(CHROMIUM, "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """On SQLite, or with TEST_STACK=postgres on a new Postgres database and a new Redis."""
    needs(CHROMIUM, "Chromium on PATH")
    with ExitStack() as running:
        servers = {}
        if os.environ.get("TEST_STACK") == "postgres":
            redis = running.enter_context(closing(Redis(tmp_path_factory.mktemp("redis"))))
            servers = {
                "DATABASE_URL": running.enter_context(new_database()),
                "REDIS_URL": redis.url,
            }
        yield running.enter_context(running_stack(**servers))


@pytest.fixture
def visit(browser, site):
    """`visit()` opens a browser of its own; `visit("ada")` also signs a new account in."""
    visitors = []

    def open_browser(name=None, *adduser_flags, **browser_options):
        visitor = Visitor(browser.new_context(base_url=site.url, **browser_options))
        visitors.append(visitor)
        if name:
            email = f"{name}-{uuid.uuid4().hex[:6]}@example.org"
            visitor.sign_in(email, *site.add_user(email, *adduser_flags))
        return visitor

    yield open_browser
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
