import os
import time
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from projects.datasets.models import Dataset
from projects.files import store
from projects.files.collector import collect

DAY = 24 * 60 * 60


@pytest.fixture
def keep(db, settings, tmp_path):
    """Stores a file that is some days old, for a database made ten days ago."""
    settings.MEDIA_ROOT = tmp_path
    MigrationRecorder(connection).migration_qs.update(applied=timezone.now() - timedelta(days=10))

    def keep(days):
        path = tmp_path / store.keep(lambda file: file.write(b"rows"), ".bin")
        os.utime(path, (time.time(), time.time() - days * DAY))
        return path

    return keep


def test_only_an_old_file_that_nothing_refers_to_is_deleted(keep, team, tmp_path):
    used, in_flight, abandoned = keep(days=3), keep(days=0.5), keep(days=3)
    Dataset.objects.create(project=team.project, number=1, table_file=f"sqlite/{used.name}")
    assert collect() == [f"sqlite/{abandoned.name}"]
    assert set(tmp_path.rglob("*.bin")) == {used, in_flight}


def test_a_new_database_spares_the_files_of_the_one_before(keep):
    earlier = keep(days=11)
    assert collect() == []
    assert earlier.exists()


def test_another_databases_files_are_spared(keep, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(connection, "vendor", "postgresql")
        theirs = keep(days=3)
    assert collect() == []
    assert theirs.exists()


def test_a_file_that_another_worker_collects_first_is_passed_over(keep, monkeypatch):
    first, second = sorted([keep(days=3), keep(days=3)])
    monkeypatch.setattr("projects.files.collector._referred_to", lambda: first.unlink() or set())
    assert collect() == [f"sqlite/{second.name}"]
