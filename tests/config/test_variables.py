import os

import pytest

from config.variables import check_variables
from diagnostics.errors import Refused


@pytest.mark.parametrize(
    "line",
    [
        "MLROUNDS_SITE_URL=rounds.example.edu",
        "MLROUNDS_SITE_URL=https://example.edu/rounds/",
        "MLROUNDS_PREDICT_URL=https://",
        "DATABASE_URL=postgress://db/name",
        "DATABASE_URL=postgres://user:hidden#1@db/name",
        "REDIS_URL=redis:6379",
        "MLROUNDS_EMAIL_URL=mail.example.edu:587",
        "MLROUNDS_TIME_ZONE=Paris",
        "MLROUNDS_TEAM_STORAGE_MB=5GB",
        "MLROUNDS_JOB_SECONDS=-1",
        "MLROUNDS_OIDC_ISSUER=https://login.example.edu",
    ],
)
def test_a_mistyped_variable_is_named_and_its_password_is_not(monkeypatch, line):
    name, value = line.split("=")
    monkeypatch.setattr(os, "environ", {name: value})
    with pytest.raises(Refused, match=f"^{name}") as refusal:
        check_variables()
    assert "hidden" not in refusal.value.message


def test_sound_variables_are_kept_and_empty_ones_unset(monkeypatch):
    sound = {
        "MLROUNDS_SITE_URL": "http://[::1]:8000/",
        "MLROUNDS_PREDICT_URL": "https://rounds.example.edu/models",
        "DATABASE_URL": "postgres:///mlrounds",
        "REDIS_URL": "rediss://:password@host:6379/0",
        "MLROUNDS_EMAIL_URL": "smtp+tls://me@example.edu:a%23b@mail.example.edu:587",
        "MLROUNDS_TIME_ZONE": "Europe/Paris",
        "MLROUNDS_TEAM_STORAGE_MB": "0.5",
    }
    monkeypatch.setattr(os, "environ", sound | {"MLROUNDS_JOB_SECONDS": ""})
    check_variables()
    assert os.environ == sound
