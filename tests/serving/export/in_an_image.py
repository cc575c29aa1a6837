"""Run by .ci/export, which provides `buildah` and the base image. It needs root and a pip index."""

import json
import subprocess

from tests.serving.export.folders import call, dev_of, serving, unpack
from tests.stack import free_ports

# With the trap, a stopped shell waits for buildah to finish.
BUILDAH = ["bash", "-c", 'trap : TERM; buildah "$@"', "-"]


def buildah(*words, check=True):
    return subprocess.run([*BUILDAH, *words], check=check, stdout=subprocess.PIPE, text=True)


def test_the_built_image_answers_as_the_run_was_scored(team, run, tmp_path):
    folder, port = unpack(team, run, tmp_path), free_ports()
    base = ("--pull-never", "--build-arg", "BASE=localhost/base")
    buildah("build", "--format", "docker", *base, "--tag", "ml-api", folder)
    config = json.loads(buildah("inspect", "--type", "image", "ml-api").stdout)["Docker"]["config"]
    container = buildah("from", "--pull-never", "localhost/ml-api").stdout.strip()
    inside = ("run", "--env", f"PORT={port}", "--env", "API_KEY=open-sesame", container, "--")
    _, *health_check = config["Healthcheck"]["Test"]

    assert int(buildah(*inside, "id", "-u").stdout) > 0
    # pip added nothing that is not pinned.
    installed = buildah(*inside, "pip", "freeze").stdout.lower().replace("_", "-").split()
    assert set(installed) == set((folder / "requirements.txt").read_text().split())
    assert buildah(*inside, *health_check, check=False).returncode
    # With no engine it shares this machine's network, so it is kept to the loopback.
    command = [word.replace("0.0.0.0", "127.0.0.1") for word in config["Cmd"]]
    with serving([*BUILDAH, *inside, *command], port) as url:
        buildah(*inside, *health_check)
        request, scored = dev_of(run)
        assert call(f"{url}/predict", request)[0] == 401
        _, answer, _ = call(f"{url}/predict", request, Authorization="Bearer open-sesame")
    assert answer["predictions"] == [row.predicted for row in scored]
