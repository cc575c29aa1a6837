"""Exports, unpacked and run as their users run them."""

import io
import json
import os
import shutil
import signal
import subprocess
import zipfile
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from projects.runs.rows import predicted_rows
from serving.export.modules import ROOT
from tests.stack import wait_for


def download(team, run):
    reply = team.member.api.get(f"/api/v1/runs/{run.pk}/export.zip", HTTP_ACCEPT="application/zip")
    assert reply.status_code == 200, reply.content
    return zipfile.ZipFile(io.BytesIO(reply.getvalue()))


def unpack(team, run, into):
    archive = download(team, run)
    archive.extractall(into)
    (folder,) = {name.partition("/")[0] for name in archive.namelist()}
    return into / folder


def compiled(folder):
    """Lends it the project's own machine code, which Numba takes if the source's time agrees."""
    for source in (ROOT / "diagnostics/predictor").glob("*.py"):
        if (copy := folder / source.relative_to(ROOT)).exists():
            shutil.copystat(source, copy)
            copy.with_name("__pycache__").mkdir(exist_ok=True)
            for code in source.parent.glob(f"__pycache__/{source.stem}.*.nb[ic]"):
                shutil.copy(code, folder / code.relative_to(ROOT))
    return folder


def dev_of(run):
    """The request for every dev row, and the rows as they were scored."""
    scored = predicted_rows(run, "dev")[:]
    assert len(scored) >= 5
    return {"rows": [row.inputs for row in scored]}, scored


def call(url, body=None, **headers):
    """The status, the JSON and the headers."""
    request = Request(url, body and json.dumps(body).encode(), headers)
    try:
        reply = urlopen(request, timeout=60)
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, json.load(reply), reply.headers


@contextmanager
def serving(command, port, **options):
    """Gives the address once /healthz passes."""
    url = f"http://127.0.0.1:{port}"

    def healthy():
        assert server.poll() is None, "the server has stopped"
        with suppress(OSError):
            return call(f"{url}/healthz")[0] == 200

    with subprocess.Popen(command, start_new_session=True, **options) as server:
        try:
            wait_for(healthy, every=0.1)
            yield url
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
