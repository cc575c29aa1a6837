import errno
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import FileField
from django.db.models.fields.files import FieldFile

from diagnostics.errors import Refused
from projects.files import store


def test_what_is_kept_reads_back_from_a_path(storage):
    name = store.keep(lambda file: file.write(b"a,b\n1,2\n"), ".csv")
    with store.local_path(FieldFile(None, FileField(), name)) as path:
        assert (path.read_bytes(), path.suffix) == (b"a,b\n1,2\n", ".csv")


def test_uploads_of_one_name_stay_apart_and_the_name_reaches_no_path(storage):
    names = [store.keep_upload(SimpleUploadedFile("my table.csv", body)) for body in (b"1", b"2")]
    assert [storage.open(name).read() for name in names] == [b"1", b"2"]
    assert not any("table" in name for name in names)


def test_a_file_and_its_folder_are_synced_before_the_name_is_returned(
    settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT, synced = tmp_path, []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    path = tmp_path / store.keep(lambda file: file.write(b"12345"), ".bin")
    assert [seen.st_ino for seen in synced] == [path.stat().st_ino, path.parent.stat().st_ino]
    assert synced[0].st_size == 5


def test_a_full_disk_is_refused_and_leaves_no_half_file(storage, tmp_path):
    def write(file):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(Refused, match="disk is full"):
        store.keep(write, ".bin")
    assert not list(tmp_path.rglob("*.bin"))
