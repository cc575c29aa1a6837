"""Runs on data that stays where it is: only ids, parts and results are sent."""

import io
import json
import os
import re
import uuid
import zipfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from mlrounds_client.connection import Connection, Refused, Show, Unreachable
from mlrounds_client.details import FORMAT, account, plain
from mlrounds_client.images import shrink
from mlrounds_client.results import Diagnosis, Saved, await_diagnosis, await_job, progress_line

File = str | os.PathLike[str] | bytes | Image.Image
_SOUND = re.compile(
    rb"RIFF....WAVE|fLaC|OggS|....ftyp(M4A|mp4|isom)|ID3|\xff[\xe0-\xfb]", re.DOTALL
)


@dataclass(frozen=True)
class Project:
    """`Site.project` gives one. Made with no arguments, it writes files to upload instead."""

    id: int | None = None
    connection: Connection | None = None

    def log(
        self,
        results: pd.DataFrame,
        name: str = "",
        *,
        files: Mapping[Any, File] | None = None,
        reference: float | None = None,
        task: str | None = None,
        metric: str | None = None,
        new_split: bool = False,
        params: Mapping[str, object] | None = None,
        losses: Iterable[float] = (),
        commit: str = "",
        latency_ms: float | None = None,
        size_mb: float | None = None,
        hypothesis: str = "",
        parent: Diagnosis | int | None = None,
    ) -> Diagnosis | Saved:
        """Makes a run of a table with `id` and `part`, and `label` and `predicted` or `loss`.

        Every column is sent. `files` has an image or a sound by id, of which those of dev and
        train-dev rows are sent. `reference` is the human level, as an error or a mean loss.
        """
        key, table, packed = uuid.uuid4().hex, _table_of(results), io.BytesIO()
        details = {
            "format": FORMAT,
            "key": key,
            "name": name,
            **account(params, losses, commit, hypothesis, parent),
            "latency_ms": plain(latency_ms),
            "size_mb": plain(size_mb),
            "reference": plain(reference),
            "task": task,
            "metric": metric,
            "new_split": bool(new_split),
        }
        with progress_line() as show:
            with zipfile.ZipFile(packed, "w") as archive:
                archive.writestr("mlrounds.json", json.dumps(details))
                archive.writestr("results.parquet", table.to_parquet(index=False))
                if files is not None:
                    _pack_files(archive, table, files, show)
            if self.connection is None:
                return self._save(packed, key, "The results are ready.")
            try:
                sent = {"file": ("results.zip", packed.getvalue())}
                made = self.connection.upload(f"/api/v1/projects/{self.id}/results/", sent, show)
            except Unreachable as error:
                return self._save(packed, key, str(error))
            own = f"/results/{made['id']}/"
            try:
                await_job(self.connection, made["job"], show)
                run = self.connection.ask("GET", f"/api/v1{own}").json()["run"]
            except Unreachable as error:
                page = self.connection.url + own
                raise Unreachable(f"{error} The results did arrive: see {page}") from error
            return await_diagnosis(self.connection, run, made["job"], show)

    def _save(self, file: io.BytesIO, key: str, why: str) -> Saved:
        path = Path(f"results-{key[:6]}.zip").resolve()
        path.write_bytes(file.getvalue())
        url = f"{self.connection.url}/projects/{self.id}/results/" if self.connection else ""
        return Saved(path, url, why)


def _table_of(results: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(results).rename(columns=str)
    if table.index.name == "id" and "id" not in table:
        table = table.reset_index()
    if lacking := [name for name in ("id", "part") if name not in table]:
        raise Refused(f"The results need a column {lacking[0]!r}. They have {list(table)}.")
    for name in table.columns[table.dtypes == "object"]:
        # Anything else, such as an array of pixels, may be the very data that is to stay here.
        cells = [it.item() if getattr(it, "ndim", 1) == 0 else it for it in table[name]]
        if not all(isinstance(it, os.PathLike) or pd.api.types.is_scalar(it) for it in cells) or (
            any(isinstance(it, bytes) for it in cells)
        ):
            raise Refused(f"{name!r} must hold plain numbers or text. Pass images as files=.")
        table[name] = [None if pd.isna(it) else str(it) for it in cells]
    return table


def _pack_files(
    archive: zipfile.ZipFile, table: pd.DataFrame, files: Mapping[Any, File], show: Show
) -> None:
    shown = table["part"].astype(str).str.contains("dev|val", case=False)
    wanted = set(table["id"][shown].astype(str))
    chosen = {str(id): file for id, file in files.items() if str(id) in wanted}
    if not chosen:
        raise Refused(f"No key of files is the id of a dev row, such as {sorted(wanted)[:3]}.")
    with ThreadPoolExecutor(4) as pool:
        for done, (id, data) in enumerate(
            zip(chosen, pool.map(_read, chosen.values()), strict=True)
        ):
            show(f"{done / len(chosen):.0%} Packing {len(chosen):,} files")
            # An id may be a whole path, which the name of a member cannot be.
            safe = re.sub(r"^[.~]|[%/\\:]", lambda it: f"%{ord(it[0]):02X}", id)
            archive.writestr(f"files/{safe}.{'wav' if _SOUND.match(data) else 'jpg'}", data)


def _read(file: File) -> bytes:
    """A sound is no image, so it comes back as it is."""
    return shrink(file if isinstance(file, bytes | Image.Image) else Path(file).expanduser())
