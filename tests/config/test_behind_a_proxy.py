"""The site with the settings that the manual gives for a TLS proxy."""

import runpy
import subprocess

import pytest
from django.core.cache import cache
from django.test import Client

from config.settings import site
from projects.accounts.actions import hand_over
from tests.stack import COMMAND, clean_environment

HOST, PASSWORD = "rounds.example.edu", "a test password"
VARIABLES = {
    "MLROUNDS_SITE_URL": f"https://{HOST}",
    "MLROUNDS_PREDICT_URL": f"https://predict.{HOST}",
}


def check_deploy(folder, **variables):
    command = [COMMAND, "check", "--deploy", "--fail-level=WARNING"]
    environment = clean_environment(folder, **variables)
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_checks_for_deploying_print_what_the_manual_says(tmp_path, settings):
    done = check_deploy(tmp_path, **VARIABLES)
    assert done.stdout == "System check identified no issues (2 silenced).\n", done.stderr
    assert done.stdout in (settings.MANUAL_DIR / "security.md").read_text(encoding="utf-8")


def test_they_fail_while_predictions_have_no_tls(tmp_path):
    done = check_deploy(tmp_path, MLROUNDS_SITE_URL=f"https://{HOST}")
    assert done.returncode == 1 and "Set MLROUNDS_PREDICT_URL" in done.stderr


@pytest.fixture
def proxied(db, settings, monkeypatch):
    """Gives a browser at some address, as the proxy presents it."""
    monkeypatch.setattr("config.settings.base.SITE_URL", VARIABLES["MLROUNDS_SITE_URL"])
    for name, value in runpy.run_path(site.__file__).items():
        if name.startswith(("SECURE_", "SESSION_", "CSRF_", "ALLAUTH_", "ACCOUNT_RATE")):
            setattr(settings, name, value)
    settings.ALLOWED_HOSTS = [HOST, "127.0.0.1"]
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    yield lambda address="192.0.2.1": Client(
        headers={"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": address}
    )
    cache.clear()


def sign_in(browser, name, password=PASSWORD):
    return browser.post("/accounts/login/", {"login": f"{name}@example.org", "password": password})


def account(name):
    hand_over(f"{name}@example.org", PASSWORD, verified=True)


def test_a_browser_is_kept_on_https_and_a_health_check_is_not(proxied):
    account("ada")
    reply = sign_in(proxied(), "ada")
    assert reply.cookies["sessionid"]["secure"] and reply.cookies["sessionid"]["httponly"]
    assert reply["Strict-Transport-Security"] == "max-age=31536000"
    assert Client(headers={"Host": HOST}).get("/manual/")["Location"] == f"https://{HOST}/manual/"
    assert Client(headers={"Host": "127.0.0.1"}).get("/healthz").status_code == 200


def test_another_name_is_told_which_setting_to_change(proxied):
    reply = Client(headers={"Host": "lab-pc"}).get("/")
    assert reply.status_code == 400 and "MLROUNDS_SITE_URL" in reply.text


def test_guessing_locks_one_account_and_not_the_class_at_its_address(proxied):
    account("ada")
    for guess in range(5):
        assert sign_in(proxied(f"192.0.2.{guess}"), "ada", "a guess").status_code == 200
    assert b"Too many failed login attempts" in sign_in(proxied(), "ada").content
    for number in range(200):
        account(name := f"student{number}")
        if number % 5 == 0:
            sign_in(proxied(), name, "a slip")
        assert sign_in(proxied(), name).status_code == 302


def test_an_address_that_keeps_failing_shuts_out_no_other(proxied, settings):
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"login_failed": "3/m/ip"}
    account("ada")
    for number in range(3):
        # The proxy adds the last address. Those before it are the sender's own claim.
        sign_in(proxied(f"198.51.100.{number}, 192.0.2.1"), f"nobody{number}")
    assert sign_in(proxied("192.0.2.1"), "ada").status_code == 200
    assert sign_in(proxied("192.0.2.2"), "ada").status_code == 302
