"""/predict through the real server, beside a scikit-learn pipeline behind FastAPI."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from benchmarks.harness import Skipped, real_file, show
from benchmarks.rivals.site import Caller
from tests.stack import free_ports, running_stack, wait_for

MODELS = ["linear", "boosting", "forest"]
BATCHES = [1, 1_000]
WORKERS, CONNECTIONS, SECONDS, ROUNDS = 2, 8, 3, 3
RIVAL = Path(__file__).with_name("rivals") / "fastapi_pipeline.py"
WRK_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
function init(arguments) wrk.body = io.open(arguments[1]):read("*a") end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99),
        errors.status + errors.connect + errors.read + errors.write + errors.timeout)
end
"""


@dataclass(frozen=True, order=True)
class Speed:
    per_second: float
    p99_ms: float


def load(url: str, key: str, body: Path, seconds: int = SECONDS) -> Speed:
    script = body.with_suffix(".lua")
    script.write_text(WRK_SCRIPT)
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s", f"-s{script}"]
    command += [f"-HAuthorization: Bearer {key}", url, "--", str(body)]
    requests, duration, p99, errors = map(int, subprocess.check_output(command).split()[-4:])
    if errors:
        sys.exit(f"{errors} requests to {url} failed, so its speed means nothing.")
    return Speed(requests / duration * 1e6, p99 / 1e3)


def race(entrants: list[tuple[str, str]], body: Path) -> list[Speed]:
    """Each one's median round. They take turns, after a round in which to warm up."""
    for url, key in entrants:
        load(url, key, body, seconds=1)
    rounds = [[load(url, key, body) for url, key in entrants] for _ in range(ROUNDS)]
    return [sorted(speeds)[ROUNDS // 2] for speeds in zip(*rounds, strict=True)]


@contextmanager
def rival(training_rows: Path, model: str) -> Iterator[str]:
    """It has its own environment, with our release of scikit-learn."""
    port, log = free_ports(), training_rows.with_name("rival.log")
    command = ["uv", "run", "--quiet", "--python", sys.executable, "--with"]
    command += [f"scikit-learn=={version('scikit-learn')}", "--script", str(RIVAL)]
    command += [str(training_rows), model, str(port), str(WORKERS)]
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            started = "Application startup complete"
            wait_for(lambda: log.read_text().count(started) == WORKERS or server.poll(), 600)
            if server.returncode:
                sys.exit(log.read_text())
            yield f"http://127.0.0.1:{port}/predict"
        finally:
            server.terminate()


def main() -> None:
    if missing := [program for program in ("wrk", "uv") if not shutil.which(program)]:
        raise Skipped(f"it needs {' and '.join(missing)} on PATH")
    file, results = real_file("tables/adult.data"), []
    with running_stack("--workers", str(WORKERS)) as stack:
        caller = Caller(stack)
        training_rows, body = stack.folder / "train.json", stack.folder / "body.json"
        for model in MODELS:
            run = caller.diagnosed(file, "column_15", model)["id"]
            ours = caller.api(f"runs/{run}/deployments/", {})
            training_rows.write_text(json.dumps(rows_of(caller, run, "train")))
            inputs = [row["inputs"] for row in rows_of(caller, run, "dev")]
            with rival(training_rows, model) as url:
                for size in BATCHES:
                    body.write_text(json.dumps({"rows": inputs[:size]}))
                    us, them = race([(ours["predict_url"], ours["key"]), (url, "none")], body)
                    speeds = us.per_second, them.per_second, us.per_second / them.per_second
                    results.append([model, size, *speeds, us.p99_ms, them.p99_ms])
    show(
        f"/predict on {file.name}: {WORKERS} workers, {CONNECTIONS} connections",
        ["model", "rows", "requests/s", "FastAPI's", "ratio", "p99 (ms)", "FastAPI's"],
        results,
    )


def rows_of(caller: Caller, run: int, part: str) -> list[dict]:
    rows: list[dict] = []
    route = f"runs/{run}/predictions/?part={part}&limit=10000"
    while page := caller.api(f"{route}&offset={len(rows)}")["results"]:
        rows += page
    return rows
