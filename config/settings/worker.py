"""Celery and job settings."""

import os
import socket

import psutil

from config.settings.base import DATA_DIR, REDIS_URL, S3_BUCKET, env
from diagnostics.limits import MB

JOB_SECONDS = env.int("MLROUNDS_JOB_SECONDS", 60 * 60)
JOB_MEMORY_MB = env.int("MLROUNDS_JOB_MEMORY_MB", psutil.virtual_memory().total // 2 // MB)
JOB_QUEUE_LIMIT = env.int("MLROUNDS_JOB_QUEUE_LIMIT", 100)
JOB_SILENCE_SECONDS = env.int("MLROUNDS_JOB_SILENCE_SECONDS", 15)
JOB_TRIES = 5

# Longer than any job or upload holds a file before its row commits.
FILE_GRACE_SECONDS = JOB_SECONDS + 24 * 60 * 60
FILE_COLLECT_SECONDS = 15 * 60
# What each worker does that often, just before it collects files.
BEFORE_COLLECTING = ["projects.keeping.purging.purge_expired"]

# For unit tests: a job runs in the process that queued it, as soon as it is committed.
JOBS_INLINE = False

# What the fork server imports besides each app's `tasks`.
JOB_PRELOAD = [
    "django.db.models.sql.compiler",
    "encodings.cp437",
    "pandas",
    "projects.overview.standings",
    "pyarrow.pandas_compat",
    "pyarrow.parquet",
    "sklearn.ensemble",
    *(["storages.backends.s3"] if S3_BUCKET else []),
]
# What it then calls. These must start no thread, or a forked child may hang.
JOB_WARM_UPS = ["diagnostics.predictor.warm_up", "projects.jobs.warming.survey_machine"]
# Called with a job's id once it is done, to renew what is cached about its project.
JOB_FOLLOW_UPS = ["projects.overview.standings.renew_line"]

JOB_CELERY_APP = "config.celery.app"
JOB_BROKER_FILE = DATA_DIR / "broker.sqlite3"
# Named for the host, because several workers' containers may share the folder.
JOB_PULSE_FILE = DATA_DIR / f"worker-{socket.gethostname()}.pulse"

# Celery would take these over its settings, and a shell may hold another project's.
for _name in "CELERY_BROKER_URL", "CELERY_RESULT_BACKEND":
    os.environ.pop(_name, None)

if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 5, "socket_timeout": 30}
else:
    CELERY_BROKER_URL = "sqlite://localhost"
    CELERY_BROKER_TRANSPORT = "projects.jobs.broker:Transport"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# Otherwise the worker exits when Redis refuses a write, as it does when it is full or a replica.
CELERY_BROKER_CHANNEL_ERROR_RETRY = True
# Nothing here sends such commands, and another project's on the same Redis must not stop a worker.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# It affects no task here. Left unset, every lost connection logs a long warning about it.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_TASK_DEFAULT_QUEUE = "mlrounds"
CELERY_TASK_IGNORE_RESULT = True
# The threads pool acknowledges seconds late, so any limit here would hold later nudges back.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
