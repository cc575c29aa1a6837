import json
from argparse import ArgumentParser
from typing import Any

from rich.console import Console

import diagnostics
from diagnostics.console import printable, render
from diagnostics.errors import Refused
from diagnostics.goal import Metric
from diagnostics.knobs import MODELS
from diagnostics.metrics.catalogue import METRICS
from diagnostics.reading import Reading
from diagnostics.recipe import Param
from projects.web.commands import RefusingCommand

PASSED_ON = (
    "model", "task", "reference", "split_column", "group", "time", "curve", "features",
    "seed", "tune_threshold", "prediction", "backgrounds",
)  # fmt: skip


class Command(RefusingCommand):
    help = "Train one model on a file and say what holds it back. No server is needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", help="a table, or a zip with a folder of images for each class")
        add(
            "--target",
            nargs="+",
            action="extend",
            metavar="COLUMN",
            help="the column to predict (default: label), or several yes/no columns",
        )
        add("--model", default="boosting", help=f"{', '.join(MODELS)} (default: boosting)")
        add(
            "--params",
            nargs="+",
            action="extend",
            default=[],
            metavar="NAME=VALUE",
            help="such as max_depth=3 min_samples_leaf=5, or one JSON object",
        )
        add("--task", help="binary, multiclass, regression or multilabel (default: guessed)")
        add("--metric", help=f"{', '.join(METRICS)} (default: suited to the target)")
        add("--positive", metavar="CLASS", help="the class that --metric scores")
        add("--average", choices=("binary", "macro", "micro"), help="how --metric joins classes")
        add("--beta", type=float, default=1.0, help="for fbeta, how much more recall counts")
        add("--reference", type=float, help="the best known error, as a fraction: 0.05 for 5%%")
        add("--drop", nargs="+", action="extend", default=[], metavar="COLUMN", help="leave out")
        add("--split-column", "--split_column", metavar="COLUMN", help="holds train, dev and test")
        add("--group", metavar="COLUMN", help="rows that share its value stay in one part")
        add("--time", metavar="COLUMN", help="train on the earliest rows, judge on later ones")
        add("--source", nargs="+", metavar="COLUMN=VALUE", help="marks rows like those in use")
        add("--curve", action="store_true", help="also draw a learning curve, with a forecast")
        add("--prediction", metavar="COLUMN", help="diagnose predictions made elsewhere instead")
        add("--features", help="pretrained; the defaults are pixels for images, tfidf for text")
        add("--tune-threshold", action="store_true", help="choose the decision threshold too")
        add(
            "--synthesis",
            nargs="+",
            action="extend",
            default=[],
            metavar="NAME=VALUE",
            help="also train on altered copies, such as blur=0.03 flip=true copies=3",
        )
        add("--backgrounds", metavar="ZIP", help="images for --synthesis paste= or blend=")
        add("--seed", type=int, default=0)
        add("--json", action="store_true", help="print the report as JSON")

    def run(self, **options: Any) -> None:
        notes: list[str] = []
        targets = options["target"] or ["label"]
        # In "--target COLUMN FILE", argparse gives the file to --target.
        if not (file := options["file"] or (targets[1:] and targets.pop())):
            raise Refused("Name the file to diagnose.", field="file")

        def keep_notes(reading: Reading) -> None:
            notes.extend([*(question.text for question in reading.questions), *reading.notes])

        with Console(stderr=True).status("Reading") as status:
            report = diagnostics.diagnose(
                file,
                targets,
                params=_params(options["params"]),
                metric=_metric(*(options[it] for it in ("metric", "positive", "average", "beta"))),
                drop=options["drop"],
                source=_source(options["source"]),
                synthesis=_params(options["synthesis"], "synthesis") or None,
                on_read=keep_notes,
                progress=lambda share, stage: status.update(f"{share:.0%}"),
                **{name: options[name] for name in PASSED_ON},
            )
        if options["json"]:
            for note in notes:
                self.stderr.write(printable(note), style_func=str)
            self.stdout.write(json.dumps(report.as_dict(), indent=2))
            return
        console = Console()
        with console.capture() as text:
            console.print(render(report, notes), width=min(console.width, 100))
        self.stdout.write(text.get())


def _metric(name: str | None, positive: str | None, average: Any, beta: float) -> Metric | None:
    if name is None and (positive is not None or average or beta != 1):
        raise Refused("--positive, --average and --beta need --metric.", field="metric")
    return None if name is None else Metric(name, positive, average, beta)


def _params(words: list[str], option: str = "params") -> dict[str, Any]:
    params: dict[str, Param] = {}
    for word in words:
        name, equals, text = word.partition("=")
        if isinstance(whole := _value(word), dict):
            params.update(whole)
        elif equals:
            params[name] = _value(f"[{text.strip('()[],')}]" if "," in text else text)
        else:
            raise Refused(f"--{option} takes NAME=VALUE or JSON, not “{word}”.", field=option)
    return params


def _value(text: str) -> Any:
    """JSON, also with Python's words for its constants. Anything else is the word itself."""
    constants = {"none": None, "true": True, "false": False}
    try:
        return constants[text.lower()] if text.lower() in constants else json.loads(text)
    except ValueError:
        return text


def _source(words: list[str] | None) -> tuple[str, str] | None:
    if words is None:
        return None
    pair = words[0].split("=", 1) if len(words) == 1 else words
    if len(pair) != 2:
        raise Refused("--source takes COLUMN=VALUE.", field="source")
    return pair[0], pair[1]
