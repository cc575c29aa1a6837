"""`mlrounds backup` and `restore` on SQLite: the stored example site, and two larger ones."""

import os
import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.harness import seconds, show
from tests.stack import Stack

EXAMPLE = Path(__file__).parent.parent / "tests" / "stored_site" / "first.zip"
# Rows and megabytes of files to add.
SIZES = (0, 0), (20_000, 100), (200_000, 1_000)


def command(site: Stack, *arguments: object) -> None:
    ended = site.run(*map(str, arguments))
    assert ended.returncode == 0, ended.stderr


def grow(site: Stack, rows: int, megabytes: int) -> None:
    """Random bytes, since stored tables and models are compressed already."""
    names = [f"sqlite/{number}.embeddings" for number in range(megabytes)]
    for name in names:
        (site.data_dir / "files" / name).write_bytes(os.urandom(1_000_000))
    with closing(sqlite3.connect(site.data_dir / "site.sqlite3")) as database, database:
        database.executemany(
            "INSERT INTO runs_embeddings (project_id, backbone, file) VALUES (1, '', ?)", zip(names)
        )
        database.executemany(
            "INSERT INTO teams_nextstep (project_id, text, done, source, link, created) "
            "VALUES (1, ?, 0, '', '', '2026-01-01 00:00:00')",
            ([f"An example of a next step, number {number}"] for number in range(rows)),
        )


def measure(rows: int, megabytes: int) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        site, file = Stack(old), Path(old, "site.zip")
        command(site, "restore", EXAMPLE)
        grow(site, rows, megabytes)
        backup = seconds(partial(command, site, "backup", file))
        restore = seconds(partial(command, Stack(new), "restore", file))
        return f"{rows:,}", file.stat().st_size / 1e6, backup, restore


def main() -> None:
    heads = ["rows added", "backup, MB", "backup, s", "restore, s"]
    show("Whole commands, with start-up", heads, [measure(*size) for size in SIZES])
