"""What a backup says about itself."""

from dataclasses import dataclass
from datetime import datetime

FORMAT = 1
MANIFEST = "manifest.json"
SECRET = "secret_key"


@dataclass(frozen=True)
class Table:
    """`tables/NAME.jsonl` has a line for each row: its cells, in the order of `columns`."""

    columns: list[str]
    rows: int
    # Deleted rows included. Tallies and snapshots hold ids, so none may be given out again.
    last_id: int


@dataclass(frozen=True)
class Manifest:
    format: int
    release: str
    made: datetime
    # As (app, name). They say what the tables looked like.
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    # The SHA-256 of every other member.
    checksums: dict[str, str]
    files: int
    # Files that a row named, and that the site had already lost.
    missing: list[str]

    @property
    def summary(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows and {self.files:,} files"


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"
