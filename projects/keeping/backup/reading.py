"""Opens a backup, and refuses one that is damaged or that a later release made."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from diagnostics.errors import Refused
from projects.keeping.backup import schema
from projects.keeping.backup.manifest import FORMAT, MANIFEST, SECRET, Manifest, table_member

# What `zipfile` raises for a flipped byte depends on the field that it lands in.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


@dataclass(frozen=True)
class _Stamp:
    """All that every format will have in common."""

    format: int


@contextmanager
def checked(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """Reads every byte first, so that a restore never starts on a bad file."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        is_zip = file.read(2) == b"PK"
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE as error:
            if not is_zip:
                raise Refused(f"{path} is not an ML Rounds backup.") from error
            raise Refused(
                f"{path} is cut short or damaged: its end is missing. Copy it again, or use "
                "another backup."
            ) from error
        if MANIFEST not in archive.namelist():
            raise Refused(f"{path} is a zip, but not an ML Rounds backup.")
        with _intact(path, MANIFEST):
            manifest = _manifest(path, archive.read(MANIFEST))
        for name in dict.fromkeys(
            [SECRET, *map(table_member, manifest.tables), *manifest.checksums]
        ):
            with _intact(path, name), archive.open(name) as member:
                digest = hashlib.sha256()
                while chunk := member.read(1 << 20):
                    digest.update(chunk)
                if digest.hexdigest() != manifest.checksums[name]:
                    raise ValueError(name)
        yield archive, manifest


def _manifest(path: Path, content: bytes) -> Manifest:
    if (found := msgspec.json.decode(content, type=_Stamp).format) > FORMAT:
        raise Refused(
            f"{path} is in backup format {found}, and this release reads up to {FORMAT}. "
            "Upgrade ML Rounds, then restore it."
        )
    manifest = msgspec.json.decode(content, type=Manifest)
    if later := schema.unknown(manifest.migrations):
        raise Refused(
            f"{path} was made by a newer ML Rounds ({manifest.release}, with the migration "
            f"{later[0]}). Upgrade ML Rounds, then restore it."
        )
    return manifest


@contextmanager
def _intact(path: Path, member: str) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except (*_DAMAGE, msgspec.DecodeError) as error:
        raise Refused(
            f"{path} is damaged: {member} is not as it was written. Copy it again, or use "
            "another backup."
        ) from error
