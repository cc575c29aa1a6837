"""From a file to a verdict through each interface, beside a script that only fits and scores."""

import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import real_file, show, side_by_side
from diagnostics import diagnose
from tests.crowd import Student, sign_up
from tests.stack import COMMAND, running_stack

TABLES = [
    ("tables/mammography.csv", "column_7"),
    ("tables/adult.data", "column_15"),
    ("tables/letterdata.csv", "letter"),
]


def compare(caller: Student, file: Path, target: str) -> list[object]:
    after_imports = []
    # The script trains on as many rows as the site does.
    sizes = caller.ask(f"splits/{caller.diagnosed(file, target)['split']}/")["sizes"]
    share = str(sizes["train"] / sum(sizes.values()))

    def script() -> None:
        command = [sys.executable, "-m", "benchmarks.rivals.plain_script", file, target, share]
        after_imports.append(float(subprocess.check_output(command).split()[-1]))

    plain, site, command, python = side_by_side(
        script,
        lambda: caller.diagnosed(file, target),
        lambda: subprocess.check_output([COMMAND, "diagnose", file, "--target", target]),
        lambda: diagnose(file, target=target, on_read=lambda _: None),
        repeats=5,
    )
    bare = statistics.median(after_imports)
    return [file.name, plain, bare, site, site / plain, site / bare, command, python]


def main() -> None:
    files = [(real_file(name), target) for name, target in TABLES]
    with running_stack() as stack:
        caller = sign_up(stack)
        rows = [compare(caller, file, target) for file, target in files]
    show(
        "Upload to verdict: boosting, with baselines and no curve (seconds, median of 5)",
        [
            "table",
            "script",
            "its work alone",
            "site",
            "site/script",
            "site/work",
            "command",
            "Python",
        ],
        rows,
    )
