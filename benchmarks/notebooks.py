"""A PyTorch model and an XGBoost model, trained outside, to a diagnosis, a tally and /predict.

They run with the wheel that the site serves, in an environment of their own: the folder named by
BENCH_TORCH_ENV, or else .tools/torch-env. pip fills it, as it finds a local CPU build of torch.
"""

import json
import os
import re
import subprocess
import venv
from pathlib import Path

from benchmarks.harness import real_file, show
from tests.crowd import Student, sign_up
from tests.stack import running_stack

NEEDED = ("torch==2.13.0", "onnxscript", "xgboost-cpu", "scikit-learn", "onnxmltools")
TASKS = {
    "pytorch": ("images/trashnet-600.zip", "label"),
    "xgboost": ("tables/adult.data", "column_15"),
}


def python_with(wheel: str) -> Path:
    folder = Path(os.environ.get("BENCH_TORCH_ENV", ".tools/torch-env"))
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    # The wheel's version does not change with its contents.
    for command in (["uninstall", "--yes", "mlrounds-client"], ["install", *NEEDED, wheel]):
        subprocess.run([python, "-m", "pip", "--quiet", *command], check=True)
    return python


def trial(caller: Student, library: str, file: Path, target: str) -> list[list[object]]:
    project = caller.ask("projects/", {"name": library})["id"]
    split = caller.split(project, file, target)
    snippet = re.search(r"pip install -q (\S+)", caller.read(f"/projects/{project}/notebook/"))
    assert snippet
    script = Path(__file__).with_name("rivals") / "notebook_models.py"
    done = subprocess.run(
        [python_with(snippet[1]), script, f"http://127.0.0.1:{caller.port}", library, str(split)],
        env=os.environ | {"MLROUNDS_TOKEN": caller.token},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    lines = []
    for run in json.loads(done.stdout.splitlines()[-1]):
        tally = caller.make(f"runs/{run['run']}/tallies/", {"size": 20})
        lines.append(
            [
                *(run["title"], run["verdict"], f"{run['dev']:.2%}", f"{run['own']:.2%}"),
                *(len(tally["items"]), run["seconds"], run.get("same", "")),
                f"{run['gap']:.1e}" if "gap" in run else "",
            ]
        )
    return lines


def main() -> None:
    files = {library: (real_file(name), target) for library, (name, target) in TASKS.items()}
    with running_stack() as stack:
        caller = sign_up(stack)
        lines = [line for library, task in files.items() for line in trial(caller, library, *task)]
    heads = ["sent as", "verdict", "dev error", "its own", "tallied", "to a report, s"]
    show("Models trained outside", [*heads, "same at /predict", "largest gap"], lines)
