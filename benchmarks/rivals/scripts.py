"""Runs a rival in an environment of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Skipped


def answer_of(script: str, *arguments: object) -> dict:
    """The JSON on the last line that a script in this folder prints."""
    if not shutil.which("uv"):
        raise Skipped("it needs uv on PATH")
    command = ["uv", "run", "--quiet", "--python", sys.executable, "--script"]
    command += [str(Path(__file__).with_name(script)), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])
