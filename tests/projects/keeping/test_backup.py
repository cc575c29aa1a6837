import json
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime

import pytest
from django.core.files.storage import storages
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.files import store
from projects.files.collector import collect
from projects.jobs.claims import claim_next
from projects.keeping.backup import restoring, rows
from projects.keeping.backup.reading import checked
from projects.keeping.backup.restoring import restore
from projects.keeping.backup.writing import back_up
from projects.runs.transfer.models import Embeddings
from projects.teams.actions import create_project
from projects.teams.models import Goal, Project
from tests.servers import new_database
from tests.sites import connected, site_in

THEN = datetime(2020, 1, 2, 3, 4, 5, 678901, UTC)
STORED = {"a": [1.5, None, "é", "\\u0000"], "nul": "a\0b"}


@pytest.fixture(scope="module")
def original(tmp_path_factory, django_db_blocker):
    """A SQLite site's folder, with its backup in it."""
    with django_db_blocker.unblock():
        with site_in(folder := tmp_path_factory.mktemp("original")):
            call_command("migrate", verbosity=0)
            user = User.objects.create(email="ada@example.org", name="A" * 101)
            project = create_project("Café\0", by=user)
            project.goals.create(number=1, stored=STORED)
            project.jobs.create(kind="train", subject_id=1, status="running", attempt=1)
            project.jobs.update(created=THEN)
            add_file(project, b"first")
            create_project("Gone", by=user).delete()
            back_up(folder / "site.zip")
        yield folder


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    with new_database() if request.param == "postgres" else nullcontext() as made:
        yield made


def add_file(project, content):
    name = store.keep(lambda file: file.write(content), ".embeddings")
    return Embeddings.objects.create(project=project, backbone=content.decode(), file=name)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_site_moves_whole_and_is_then_backed_up_while_people_write(
    original, tmp_path, url, monkeypatch
):
    with site_in(folder := tmp_path / "new", url, FILE_GRACE_SECONDS=0):
        altered = restore(original / "site.zip").altered
        nul, project = "�" if url else "\0", Project.objects.get()
        assert project.name == f"Café{nul}"
        assert Goal.objects.get().stored == STORED | {"nul": f"a{nul}b"}
        columns = {"teams_project.name", "teams_goal.stored", "accounts_user.name"}
        assert set(altered) == (columns if url else set())
        assert project.jobs.get().created == THEN and claim_next().attempt == 2
        assert Project.objects.create(name="Next").pk == 3
        assert (folder / "secret_key").read_text() == (original / "secret_key").read_text()
        first = Embeddings.objects.get().file
        assert first.name.startswith(store.folder()) and collect() == []
        with pytest.raises(Refused, match="not empty.*" + ("DATABASE_URL" if url else "DATA_DIR")):
            restore(original / "site.zip")

        def meanwhile():
            with connected(folder, url), transaction.atomic():
                Embeddings.objects.all().delete()
                add_file(Project.objects.create(name="Later"), b"later")
                return collect()

        def read(*arguments, plain=rows.read):
            with ThreadPoolExecutor() as elsewhere:
                assert elsewhere.submit(meanwhile).result() == []
            return plain(*arguments)

        monkeypatch.setattr(rows, "read", read)
        manifest = back_up(tmp_path / "again.zip")
        assert manifest.tables["teams_project"].rows == 2 and Project.objects.count() > 20
        assert manifest.files == 1 and not manifest.missing
        assert members(tmp_path / "again.zip")[f"files/{first.name}"] == b"first"
        assert first.name in collect()


def test_a_restore_that_fails_at_its_last_step_leaves_nothing(original, tmp_path, url, monkeypatch):
    def full_disk(_):
        assert Embeddings.objects.get().file.size == 5
        raise OSError("No space left on device")

    monkeypatch.setattr(restoring, "_adopt", full_disk)
    with site_in(tmp_path, url):
        with pytest.raises(Refused, match="Nothing was restored: No space"):
            restore(original / "site.zip")
        assert connection.introspection.table_names() == []
        assert storages["default"].listdir(store.folder()) == ([], [])


def test_every_backup_is_one_moment_of_a_site_that_never_stops_writing(copy):
    stop = threading.Event()

    def write():
        with connected(copy):
            while not stop.wait(0.005):
                with transaction.atomic():
                    add_file(Project.objects.create(name="More"), b"more")

    with site_in(copy), ThreadPoolExecutor() as elsewhere:
        writer = elsewhere.submit(write)
        try:
            made = [back_up(copy / "site.zip") for _ in range(3)]
        finally:
            stop.set()
        writer.result()
    assert [it.tables["teams_project"].rows for it in made] == [it.files for it in made]
    assert made[0].files < made[-1].files


def test_migrating_backs_up_first_and_that_older_backup_restores(copy, tmp_path, settings):
    with site_in(copy):
        call_command("migrate", verbosity=0)
        assert not (copy / "backups").exists()
        call_command("migrate", "teams", "0002", verbosity=0, no_backup=True)
        (copy / "backups").mkdir()
        applied = len(MigrationRecorder(connection).applied_migrations())
        (older := copy / "backups" / f"before-migrating-{applied}.zip").mkdir()
        with pytest.raises(CommandError, match="was not migrated"):
            call_command("migrate", verbosity=0)
        older.rmdir()
        call_command("migrate", verbosity=0)
    columns = json.loads(members(older)["manifest.json"])["tables"]["teams_project"]["columns"]
    assert "deleted" not in columns

    remote = {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    with site_in(tmp_path / "new", STORAGES=settings.STORAGES | remote):
        restore(older)
        assert Project.objects.get().deleted is None
        assert Embeddings.objects.get().file.read() == b"first"


def rewritten(backup, **changes):
    held = members(backup)
    held["manifest.json"] = json.dumps(json.loads(held["manifest.json"]) | changes)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in held.items():
            archive.writestr(name, content)


def cut(backup):
    backup.write_bytes(backup.read_bytes()[:-30])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (cut, "cut short"),
        (lambda it: it.write_text("a,b"), "not an ML Rounds backup"),
        (lambda it: it.unlink(), "No such file"),
        (lambda it: rewritten(it, checksums={"secret_key": "0"}), "damaged: secret_key"),
        (lambda it: rewritten(it, format=2, tables=7), "format 2.*Upgrade"),
        (lambda it: rewritten(it, migrations=[["runs", "9999_next"]]), "newer.*9999_next"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(copy, tmp_path, spoil, message):
    spoil(copy / "site.zip")
    with site_in(tmp_path / "new"):
        with pytest.raises(CommandError, match=message) as refusal:
            call_command("restore", copy / "site.zip")
        assert refusal.value.returncode == 2 and connection.introspection.table_names() == []


def test_a_flipped_byte_is_refused_or_changes_nothing(original, tmp_path):
    whole, held = (original / "site.zip").read_bytes(), members(original / "site.zip")
    for at in range(0, len(whole), len(whole) // 60):
        (path := tmp_path / "flipped.zip").write_bytes(
            whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]
        )
        try:
            with checked(path):
                assert members(path) == held
        except Refused as refusal:
            assert "damaged" in refusal.message or "not an ML Rounds backup" in refusal.message


def test_another_secret_in_the_environment_is_not_silently_kept(original, tmp_path, monkeypatch):
    monkeypatch.setenv("MLROUNDS_SECRET_KEY", "another")
    with site_in(tmp_path), pytest.raises(Refused, match="--keep-secret"):
        restore(original / "site.zip")


def test_a_backup_overwrites_no_other_file_and_reports_a_lost_one(copy):
    with site_in(copy):
        with pytest.raises(Refused, match="not an earlier backup"):
            back_up(copy / "site.sqlite3")
        add_file(Project.objects.get(), b"second").file.delete(save=False)
        with pytest.raises(CommandError, match="lost 1 of its files"):
            call_command("backup", copy / "site.zip")
    assert len(json.loads(members(copy / "site.zip")["manifest.json"])["missing"]) == 1
    assert (copy / "site.zip").stat().st_mode & 0o077 == 0


def test_a_backup_that_finds_none_of_the_files_spares_an_earlier_one(copy):
    earlier = members(copy / "site.zip")
    shutil.rmtree(copy / "files")
    with site_in(copy):
        with pytest.raises(Refused, match="same MLROUNDS_DATA_DIR"):
            back_up(copy / "site.zip")
        assert len(back_up(copy / "rows.zip").missing) == 1
    assert members(copy / "site.zip") == earlier
