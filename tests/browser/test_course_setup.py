"""An instructor sets a course up, and students arrive by mail and through their university."""

import asyncio
import email.policy
import re
import threading

import pytest
import requests
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from tests.stack import free_ports, running_stack, wait_for

ROSTER = (
    "Student ID,First name,Last name,Email,Team\n"
    "007,Ada,Byron,Ada@uni.example,Red\n"
    "012,Ben,Okri,ben@uni.example,\n"
    "013,No,Address,oops,Red\n"
)


class SlowPostOffice:
    """Takes no letter until it is opened."""

    def __init__(self):
        self.opened, self.links = threading.Event(), {}

    async def handle_DATA(self, server, session, envelope):
        await asyncio.to_thread(self.opened.wait, 60)
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.links[envelope.rcpt_tos[0]] = re.search(r"http\S+", letter.get_content())[0]
        return "250 OK"


@pytest.fixture(scope="module")
def post_office():
    server = Controller(SlowPostOffice(), hostname="127.0.0.1", port=free_ports())
    server.start()
    yield server
    server.handler.opened.set()
    server.stop()


@pytest.fixture(scope="module")
def site(browser, post_office, issuer):
    with running_stack(
        MLROUNDS_EMAIL_URL=f"smtp://127.0.0.1:{post_office.port}",
        MLROUNDS_OIDC_ISSUER=issuer,
        MLROUNDS_OIDC_CLIENT_ID="site",
        MLROUNDS_OIDC_CLIENT_SECRET="secret",
        MLROUNDS_OIDC_NAME="Example U",
    ) as stack:
        yield stack


def test_from_a_roster_to_teams(visit, post_office, issuer):
    teacher, mail = visit("teacher", "--instructor", timezone_id="Europe/Oslo"), post_office.handler
    teacher.follow("New course")
    teacher.page.get_by_label("Course name").fill("Machine Learning")
    expect(teacher.page.get_by_label("Time zone")).to_have_value("Europe/Oslo")
    teacher.press("Create course")
    teacher.follow("Import the roster")
    teacher.page.wait_for_url("**/roster/")
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    teacher.page.get_by_label("Drop the class list").set_input_files(file)
    expect(teacher.page.get_by_text("Line 4: “oops”")).to_be_visible()
    assert teacher.barriers() == []
    teacher.press("Import")
    expect(teacher.page.get_by_text("being mailed")).to_have_count(2)
    mail.opened.set()
    wait_for(lambda: len(mail.links) == 2)

    ada = visit()
    ada.page.goto(mail.links["ada@uni.example"])
    expect(ada.page.get_by_label("Your name")).to_have_value("Ada Byron")
    ada.page.get_by_label("Choose a password").fill("rather a long one")
    ada.press("Create account and join")
    expect(ada.page.get_by_text("You are in the team Red")).to_be_visible()

    claims = {"email": "ben@uni.example", "email_verified": True}
    requests.put(f"{issuer}/users/ben", json=claims, timeout=30)
    ben = visit()
    # The provider's own page asks for a style sheet from the internet.
    ben.page.route(re.compile("^https:"), lambda route: route.abort())
    ben.page.goto("/")
    ben.follow("Sign in with Example U")
    ben.page.locator("input[name=sub]").fill("ben")
    ben.page.keyboard.press("Enter")
    ben.follow("Machine Learning")
    ben.follow("Find a team")
    ben.page.get_by_label("Team name").fill("Green")
    ben.press("Start a team")
    ben.follow("Open your team's project")
    expect(ben.page).to_have_title(re.compile("Green"))

    teacher.page.reload()
    expect(teacher.page.get_by_text("Everyone has joined")).to_be_visible()
