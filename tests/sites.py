"""Whole sites of their own inside this process: a database, a data folder and a store."""

from contextlib import contextmanager

import environ
from django.conf import settings
from django.db import connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from config.secret import stored_secret


@contextmanager
def connected(folder, url=None):
    """For this thread, the default database is the one at `url`, or SQLite in `folder`."""
    described = {**settings.DATABASES["default"], "NAME": folder / "site.sqlite3"}
    other = ConnectionHandler({"default": environ.Env.db_url_config(url) if url else described})
    before, connections["default"] = connections["default"], other["default"]
    try:
        yield
    finally:
        other.close_all()
        connections["default"] = before


@contextmanager
def site_in(folder, url=None, **more):
    """As a process that starts now would find it."""
    folder.mkdir(exist_ok=True)
    secret = stored_secret(folder / "secret_key")
    places = {"DATA_DIR": folder, "MEDIA_ROOT": folder / "files", "SECRET_KEY": secret}
    with override_settings(**places, **more), connected(folder, url):
        yield
