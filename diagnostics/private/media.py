"""Images and sounds to look at in a tally. They are stored in a zip, named by row."""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO
from urllib.parse import unquote

from diagnostics import images, limits
from diagnostics.errors import Refused
from diagnostics.phrases import counted, quoted
from diagnostics.progress import Progress, silent
from diagnostics.reading.archives import Archive

FORMAT = b"mlrounds media 1"
# A sound is kept as it came, so its type is told from its first bytes and never from its name.
SOUNDS = {
    "audio/wav": rb"RIFF....WAVE",
    "audio/flac": rb"fLaC",
    "audio/ogg": rb"OggS",
    "audio/mp4": rb"....ftyp",
    "audio/mpeg": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
}
SOUND_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".m4a", ".mp3")


def is_media(name: str) -> bool:
    return name.lower().endswith((*images.SUFFIXES, *SOUND_SUFFIXES))


def sound_type(data: bytes) -> str | None:
    return next((kind for kind, start in SOUNDS.items() if re.match(start, data, re.DOTALL)), None)


@dataclass(frozen=True)
class Matched:
    """The members of an archive, by the name that each is to be stored under."""

    archive: Archive
    members: dict[str, str]
    notes: tuple[str, ...]

    def save(self, file: IO[bytes], progress: Progress = silent) -> None:
        with zipfile.ZipFile(file, "w") as kept:
            kept.comment = FORMAT
            for done, (name, member) in enumerate(self.members.items()):
                progress(done / len(self.members), "Reading images and sounds")
                try:
                    kept.writestr(name, self._checked(member, name.startswith("sound")))
                except Refused as refusal:
                    raise Refused(f"“{member}”: {refusal.message}") from refusal

    def _checked(self, member: str, is_sound: bool) -> bytes:
        limit = limits.AUDIO_BYTES if is_sound else limits.IMAGE_BYTES
        if self.archive.size(member) > limit:
            raise Refused(f"It is over the limit of {limit // limits.MB} MB.")
        data = self.archive.read(member)
        if is_sound and not sound_type(data):
            raise Refused("This is not a sound in WAV, FLAC, Ogg, M4A or MP3.")
        return data if is_sound else images.normalise(data)


def match_media(archive: Archive, members: list[str], rows: Mapping[str, int]) -> Matched:
    """`rows` are those that may have a file, by the team's own id."""
    found, spare = dict[str, str](), []
    for member in members:
        row = _row_for(member, rows) if is_media(member) else None
        if row is None:
            spare.append(member)
            continue
        name = f"{'sound' if member.lower().endswith(SOUND_SUFFIXES) else 'image'}/{row}"
        if found.setdefault(name, member) != member:
            raise Refused(f"“{found[name]}” and “{member}” are for the same id.")
    if not found:
        has = quoted(*members) if members else "no files"
        raise Refused(
            "No image or sound in the zip is named by the id of a dev row, as "
            f"“{next(iter(rows))}.jpg” would be. It has {has}."
        )
    if len(found) > limits.IMAGES:
        raise Refused(f"There are {len(found):,} files; the limit is {limits.IMAGES:,}.")
    notes = []
    if spare:
        notes.append(
            f"Left out {counted(len(spare), 'file')} of the zip that no dev or train-dev row has "
            f"as its image or sound: {quoted(*spare)}."
        )
    return Matched(archive, found, tuple(notes))


def _row_for(member: str, rows: Mapping[str, int]) -> int | None:
    """An id may be a whole path or only the end of one, with or without the suffix."""
    folders = member.split("/")
    endings = ("/".join(folders[start:]) for start in range(len(folders)))
    spellings = (it for ending in endings for it in (ending, ending.rpartition(".")[0]))
    # The client escapes the slashes in an id.
    return next((rows[id] for it in spellings for id in (it, unquote(it)) if id in rows), None)


class Media:
    """What `Matched.save` wrote."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file)
        if self._zip.comment != FORMAT:
            raise Refused("These images and sounds are stored in a format of another release.")
        self._names = set(self._zip.namelist())
        self.kinds = {name.partition("/")[0] for name in self._names}

    def has(self, kind: str, row: int) -> bool:
        return f"{kind}/{row}" in self._names

    def read(self, kind: str, row: int) -> bytes:
        """Empty if the row has no such file."""
        return self._zip.read(f"{kind}/{row}") if self.has(kind, row) else b""
