"""A small filesystem of the drill's own, so that filling it leaves the machine's disk alone."""

import errno
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

MEGABYTES = 256


class Disk:
    def __init__(self, path: Path) -> None:
        self.path, self._filler = path, path / "filler"
        path.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={MEGABYTES}m,mode=755", "tmpfs", str(path)]
        with suppress(FileNotFoundError):
            subprocess.run(mount, capture_output=True, check=False)

    @property
    def can_fill(self) -> bool:
        """False where mounting is not permitted. The path is then a plain folder."""
        return self.path.is_mount() and shutil.disk_usage(self.path).total <= MEGABYTES * 2**20

    def stay_full(self, seconds: float, *, leaving: int) -> None:
        """Leaves a few bytes at first, so that some write is cut off in the middle."""
        assert self.can_fill
        try:
            with self._filler.open("wb") as filler:
                began = time.monotonic()
                while (spent := time.monotonic() - began) < seconds:
                    spare = leaving if spent < seconds / 2 else 0
                    self._take(filler.fileno(), shutil.disk_usage(self.path).free - spare)
                    time.sleep(0.02)
        finally:
            self._filler.unlink()

    @staticmethod
    def _take(filler: int, size: int) -> None:
        if size > 0:
            try:
                os.posix_fallocate(filler, os.fstat(filler).st_size, size)
            except OSError as error:  # A server took some of the room first.
                if error.errno != errno.ENOSPC:
                    raise

    def close(self) -> None:
        if self.path.is_mount():
            subprocess.run(["umount", "--lazy", str(self.path)], check=True)
