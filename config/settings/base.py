"""What the site, the worker and the prediction server share: where state lives."""

import sqlite3
from pathlib import Path
from urllib.parse import urlsplit

import environ

from config.secret import stored_secret

env = environ.Env()

DATA_DIR = Path(env.str("MLROUNDS_DATA_DIR", "") or "~/.mlrounds").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = env.bool("MLROUNDS_DEBUG", False)
SECRET_KEY = env.str("MLROUNDS_SECRET_KEY", "") or stored_secret(DATA_DIR / "secret_key")

SITE_URL: str = env.str("MLROUNDS_SITE_URL", "http://127.0.0.1:8000").rstrip("/")
PREDICT_URL: str = env.str("MLROUNDS_PREDICT_URL", "http://127.0.0.1:8001").rstrip("/")
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *(urlsplit(url).hostname for url in (SITE_URL, PREDICT_URL)),
]

# Where the prediction server learns of deployments. An exported one has no database to ask.
PREDICT_ROUTES = "serving.predict.routes.read_routes"
# For the models that each process of the prediction server holds.
PREDICT_MEMORY_MB = int(env.str("MLROUNDS_PREDICT_MEMORY_MB", "") or 1_000)
# Requests a minute for each deployment. 0 is no cap.
PREDICT_RATE_CAP = int(env.str("MLROUNDS_PREDICT_RATE_CAP", "") or 0)

REDIS_URL: str = env.str("REDIS_URL", "")

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
    if "postgresql" in DATABASES["default"]["ENGINE"]:
        # A host that falls silent would otherwise hold a connect for 130 s, and a query for hours.
        _waits = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
        DATABASES["default"]["OPTIONS"] = _waits | DATABASES["default"].get("OPTIONS", {})
else:
    # Before 3.51.3, SQLite's write-ahead log could corrupt a database with several writers.
    _journal = "WAL" if sqlite3.sqlite_version_info >= (3, 51, 3) else "DELETE"
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "site.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                # Below EXTRA, a power cut can bring back a deleted journal and undo a commit.
                "init_command": f"PRAGMA journal_mode={_journal}; PRAGMA synchronous=EXTRA",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# boto3 reads the keys, region and endpoint from its own AWS_* variables.
if S3_BUCKET := env.str("MLROUNDS_S3_BUCKET", ""):
    from botocore.config import Config

    # By default a silent store would hold each request for minutes.
    _patience = Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard"})
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "max_memory_size": 10_000_000,
            "client_config": _patience,
        },
    }

# For each team's files. 0 is no limit.
TEAM_STORAGE_MB = float(env.str("MLROUNDS_TEAM_STORAGE_MB", "") or 5_000)

TIME_ZONE = env.str("MLROUNDS_TIME_ZONE", "UTC")
USE_TZ = True
USE_I18N = False

# Django's default sends errors only to mail when DEBUG is off.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
