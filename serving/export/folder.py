"""Writes a run's export: a zip that holds one folder."""

import json
import sys
import textwrap
import time
import zipfile
from collections.abc import Iterator
from importlib import metadata
from typing import IO

from django.template.loader import render_to_string

from diagnostics.columns import Cell
from diagnostics.pretrained.backbones import read_weights
from projects.runs.models import Run
from serving import openapi, snippets
from serving.export import modules
from serving.export.pins import pins
from serving.export.standalone import layout
from serving.export.stored import Outline, copy_predictor

_URL = f"http://localhost:{layout.PORT}/predict"
_INVENTED: dict[str, Cell] = {"number": 1, "boolean": True, "date": "2026-03-31", "text": "Example"}
# The others are arrays and weights, which are large and hardly shrink.
_TEXT = zipfile.ZIP_DEFLATED


def write(file: IO[bytes], run: Run, folder: str, *, keeps_rows: bool) -> None:
    def entry(path: str, compression: int = zipfile.ZIP_STORED) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(f"{folder}/{path}", time.localtime()[:6])
        info.compress_type, info.external_attr = compression, 0o100644 << 16
        return info

    with zipfile.ZipFile(file, "w") as archive:
        with run.predictor.open("rb") as stored, archive.open(entry(layout.PREDICTOR), "w") as copy:
            outline = copy_predictor(stored, copy)
        for backbone in outline.backbones:
            for name, content in read_weights(backbone).items():
                archive.writestr(entry(f"{layout.WEIGHTS}/{backbone.name}/{name}"), content)
        for path in modules.source_files():
            archive.writestr(entry(path, _TEXT), (modules.ROOT / path).read_bytes())
        for path, text in _top_files(run, outline, keeps_rows):
            archive.writestr(entry(path, _TEXT), text)


def _top_files(run: Run, outline: Outline, keeps_rows: bool) -> Iterator[tuple[str, str]]:
    package = metadata.distribution("mlrounds")
    context = {
        "run": run,
        "outline": outline,
        "keeps_rows": keeps_rows,
        "curl": textwrap.indent(_curl(outline), "    "),
        "program": modules.PROGRAM,
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "release": package.version,
    }
    for name in "Dockerfile", "README.md":
        yield name, render_to_string(f"serving/export/{name}", context).strip() + "\n"
    yield ".dockerignore", "*\n!diagnostics\n!model\n!serving\n!openapi.json\n!requirements.txt\n"
    yield "requirements.txt", "".join(f"{line}\n" for line in pins(outline))
    model = (layout.VERSION, outline.inputs, outline.target)
    document = openapi.document(_URL, *model, hosted=False, pretrained=bool(outline.backbones))
    yield layout.DOCUMENT, json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    yield "LICENSE", package.read_text("licenses/LICENSE") or ""


def _curl(outline: Outline) -> str:
    """With an invented row, since the folder may go to people who have no right to a real one."""
    row = {it.name: _INVENTED.get(it.type) for it in outline.inputs}
    for column in outline.inputs:
        if column.type == "category":
            row[column.name] = next(iter(outline.categories[column.name]), None)
    return snippets.snippets(_URL, "YOUR_KEY", outline.inputs, row).curl
