"""/predict as shipped, beside MLflow, BentoML and FastAPI. Prints Markdown.

CASES narrows it by model, rows and rival: make bench ONLY=predict CASES="forest 1000 fastapi"
"""

import json
import math
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.harness import Skipped, real_file
from benchmarks.rivals.load import CONNECTIONS, Server, Speed, serving
from benchmarks.rivals.serving.servers import RIVALS, WORKERS, as_rows
from diagnostics import limits
from tests.crowd import Student, sign_up
from tests.stack import COMMAND, Stack, free_ports, running_stack, wait_for

CENSUS = "tables/adult.data", "column_15"
MODELS = {
    "linear": (*CENSUS, "linear"),
    "boosting": (*CENSUS, "boosting"),
    "forest": (*CENSUS, "forest"),
    "text": ("text/spam.csv", "v1", "linear"),
}
BATCHES = ["1", "32", "1000"]
OURS, APART = "ours", "onnx"


@dataclass(frozen=True)
class Deployed:
    model: str
    folder: Path
    path: str
    key: str
    dev: list[dict]


@dataclass(frozen=True)
class Result:
    speed: Speed
    memory_mib: float


# By model and rows, then by server.
Results = dict[tuple[str, int], dict[str, Result]]


def main() -> None:
    if missing := [program for program in ("wrk", "uv") if not shutil.which(program)]:
        raise Skipped(f"it needs {' and '.join(missing)} on PATH")
    words, known = os.environ.get("CASES", "").split(), [*MODELS, *BATCHES, OURS, *RIVALS]
    if unknown := set(words) - set(known):
        sys.exit(f"CASES has no {', '.join(unknown)}. Choose from {', '.join(known)}.")
    models, batches, servers = (
        [word for word in choices if word in words] or list(choices)
        for choices in (MODELS, BATCHES, [OURS, *RIVALS])
    )
    rivals, sizes = [name for name in servers if name != OURS], list(map(int, batches))
    releases = dict.fromkeys(RIVALS[name].release for name in rivals)
    results: Results = {(model, size): {} for model in models for size in sizes}
    with running_stack() as stack:
        caller = sign_up(stack)
        deployments = [deploy(caller, stack.folder / model, model) for model in models]
        # One server at a time, so that none takes another's processor or shares its pages.
        stack.stop()
        for deployed in deployments:
            if rivals:
                RIVALS["fastapi"].run(deployed.folder, "pipeline.py", deployed.model)
            for name in [OURS, *rivals]:
                ours = name == OURS
                found = of_ours(stack, deployed, sizes) if ours else of_rival(name, deployed, sizes)
                for size, result in found:
                    results[deployed.model, size][name] = result
                    print(deployed.model, size, name, result, file=sys.stderr)
    print(f"{WORKERS} workers, {CONNECTIONS} connections.", ", ".join(releases))
    report(results, [name for name in rivals if name != APART], APART in rivals)


def deploy(caller: Student, folder: Path, model: str) -> Deployed:
    file, target, family = MODELS[model]
    run = caller.diagnosed(real_file(file), target, family)["id"]
    made = caller.ask(f"runs/{run}/deployments/", {"rate_limit": limits.RATE_LIMIT})
    versions = f"deployments/{made['id']}/versions/"
    wait_for(lambda: caller.ask(versions)["results"][0]["status"] == "done", every=0.2)
    train, dev = rows_of(caller, run, "train"), rows_of(caller, run, "dev")
    folder.mkdir()
    (folder / "train.json").write_text(json.dumps(train))
    (folder / "dev.json").write_text(json.dumps(dev))
    return Deployed(model, folder, urlsplit(made["predict_url"]).path, made["key"], dev)


def rows_of(caller: Student, run: int, part: str) -> list[dict]:
    rows: list[dict] = []
    route = f"runs/{run}/predictions/?part={part}&limit=10000"
    while page := caller.ask(f"{route}&offset={len(rows)}")["results"]:
        rows += page
    return rows


def of_ours(stack: Stack, deployed: Deployed, sizes: list[int]) -> Iterator[tuple[int, Result]]:
    def right(answer: Any, size: int) -> bool:
        return answer["predictions"] == [row["predicted"] for row in deployed.dev[:size]]

    port = free_ports()
    command = [COMMAND, "serve", "predict", f"--port={port}", f"--workers={WORKERS}"]
    url = f"http://127.0.0.1:{port}{deployed.path}"
    with serving(command, stack.env, deployed.folder, url, deployed.key) as server:
        yield from measured(server, deployed, sizes, as_rows, right)


def of_rival(name: str, deployed: Deployed, sizes: list[int]) -> Iterator[tuple[int, Result]]:
    rival, folder, port = RIVALS[name], deployed.folder, free_ports()
    expected = json.loads((folder / "expected.json").read_bytes())

    def right(answer: Any, size: int) -> bool:
        pairs = list(zip(rival.probabilities(answer), expected[:size], strict=True))
        if name == APART:  # Its float32 and its own tokeniser move some answers.
            return sum((got[1] > 0.5) == (own[1] > 0.5) for got, own in pairs) >= 0.95 * size
        return all(math.isclose(got[1], own[1], abs_tol=1e-9) for got, own in pairs)

    if rival.converter:
        rival.run(folder, rival.converter)
    url = f"http://127.0.0.1:{port}{rival.path}"
    with serving(rival.command(port), rival.environment(folder), folder, url) as server:
        yield from measured(server, deployed, sizes, rival.body, right)


def measured(
    server: Server,
    deployed: Deployed,
    sizes: list[int],
    body_of: Callable[[list[dict]], object],
    right: Callable[[Any, int], bool],
) -> Iterator[tuple[int, Result]]:
    rows = [row["inputs"] for row in deployed.dev]
    server.wait_until_ready(body_of(rows[:1]))
    for size in sizes:
        body = body_of(rows[:size])
        speed = server.speed(body)
        if not right(server.ask(body), size):
            sys.exit(f"{server.process.args} gives wrong answers, so its speed means nothing.")
        yield size, Result(speed, server.memory_mib)


def report(results: Results, rivals: list[str], apart: bool) -> None:
    if rivals:
        compare("Against the fastest rival in each case", results, rivals)
    if apart:
        compare("Against a server tuned by hand", results, [APART])
    table(
        "Every server",
        "Model|Rows|Server|Requests a second|p99 (ms)|CPU a request (ms)|Memory (MiB)|Failed",
        (
            f"{model}|{size:,}|{title(name)}|{it.speed.per_second:,.0f}|{it.speed.p99_ms:,.1f}|"
            f"{it.speed.cpu_ms:.2f}|{it.memory_mib:,.0f}|{it.speed.failed}"
            for (model, size), found in results.items()
            for name, it in found.items()
        ),
    )


def compare(heading: str, results: Results, rivals: list[str]) -> None:
    lines = []
    for (model, size), found in results.items():
        _, name = max((found[name].speed, name) for name in rivals)
        us, them = found[OURS], found[name]
        lines.append(
            f"{model}|{size:,}|{title(name)}|"
            f"{us.speed.per_second:,.0f} / {them.speed.per_second:,.0f}|"
            f"**{us.speed.per_second / them.speed.per_second:.1f}**|"
            f"{us.speed.p99_ms:,.1f} / {them.speed.p99_ms:,.1f}|"
            f"{us.memory_mib:,.0f} / {them.memory_mib:,.0f}|{us.memory_mib / them.memory_mib:.2f}"
        )
    heads = "Model|Rows|Rival|Requests a second|Ratio|p99 (ms)|Memory (MiB)|Ratio"
    table(f"{heading} (ours / theirs)", heads, lines)


def title(name: str) -> str:
    return "ML Rounds" if name == OURS else RIVALS[name].title


def table(heading: str, heads: str, lines: Iterable[str]) -> None:
    print(f"\n### {heading}\n")
    for line in heads, "|".join("---" for _ in heads.split("|")), *lines:
        print(f"| {line.replace('|', ' | ')} |")
