"""A report as text for a terminal. Every string is printed as it is, never as markup."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from diagnostics.metrics.digits import format_error, format_gap, format_interval, format_score
from diagnostics.report import Report

MARKS = {"passed": "✓ passed", "failed": "✗ failed", "unknown": "? unknown"}
COLOURS = {"healthy": "green", "unclear": "cyan"}
BAR_WIDTH = 16
# Column names and labels come from a file, and must not be able to steer the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def render(report: Report, reading_notes: Sequence[str] = ()) -> Group:
    read = _section("How the file was read", [("•", note) for note in reading_notes])
    return Group(*_sections(report), *read)


def printable(words: str) -> str:
    return words.translate(_CONTROLS)


def _sections(report: Report) -> Iterator[RenderableType]:
    yield _text(report.summary.headline, f"bold {COLOURS.get(report.verdict, 'yellow')}")
    yield _text(report.summary.sentence)
    if report.synthesis:
        yield from _section("Against the same run without synthesis", _synthesis(report))
    yield from _section("What to try", _advice(report))
    yield from _section("Findings", [("•", f"{it.title}. {it.message}") for it in report.findings])
    yield from _section(f"Errors (goal: {report.metric_title})", _ladder(report))
    yield from _section(
        "Stages", [(MARKS[it.status], f"{it.title}. {it.detail}") for it in report.stages[:2]]
    )
    yield from _section("Each label", _labels(report))
    if report.sharing:
        yield from _section("One network, or one for each label?", [("•", report.sharing.sentence)])
    yield from _section("Baselines on dev", _baselines(report))
    if report.curve:
        yield from _section("Learning curve", _curve(report))
        yield _text(report.curve.reading)
    yield from _section("Notes", [("•", note) for note in report.notes])


def _advice(report: Report) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = []
    for number, advice in enumerate(report.advice, start=1):
        rows.append((f"{number}.", advice.text))
        if advice.run:
            params = msgspec.json.encode(advice.run.params).decode()
            flags = f" --params '{params}'" if advice.run.params else ""
            rows.append(("", f"--model {advice.run.model}{flags}"))
        elif advice.step == "synthesis":
            rows.append(("", "--synthesis NAME=VALUE, such as blur=0.03, typos=0.1 or noise=0.2"))
    return rows


def _synthesis(report: Report) -> list[Sequence[str]]:
    assert report.synthesis is not None
    rows: list[Sequence[str]] = [("•", report.synthesis.sentence)]
    if pool := report.synthesis.pool:
        used, new = (format_error(report.metric, it) for it in (pool.on_used, pool.on_kept_out))
        errors = f"{used} with the {pool.used} used, {new} with the {pool.kept_out} kept out"
        rows.append(("•", f"Error on training images mixed with backgrounds: {errors}."))
    return rows


def _ladder(report: Report) -> list[Sequence[str]]:
    errors, metric = report.errors, report.metric
    stated = report.floor is not None and report.floor.origin == "stated"
    rungs = [
        ("Reference" if stated else "Best baseline", errors.reference),
        ("Train", errors.train),
        ("Train-dev", errors.train_dev),
        ("Dev", errors.dev),
        ("Out of fold", report.out_of_fold.dev if report.out_of_fold else None),
    ]
    largest = max((error.value for _, error in rungs if error), default=0) or 1
    return [
        (
            name,
            format_error(metric, error),
            "█" * round(BAR_WIDTH * error.value / largest),
            format_interval(metric, error) if error.high > error.low else "",
            f"{error.n:,} rows" if error.n else "",
        )
        for name, error in rungs
        if error
    ]


def _baselines(report: Report) -> list[Sequence[str]]:
    metric = report.metric
    rows: list[Sequence[str]] = [("", report.metric_title, "This model is ahead by")]
    if report.errors.dev:
        rows.append(("This model", format_score(metric, report.errors.dev), ""))
    for it in report.baselines:
        lead = format_gap(metric, it.lead, interval=True) if it.lead else ""
        rows.append((it.name, format_score(metric, it.error), lead))
    return rows


def _labels(report: Report) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = []
    for label in report.labels:
        own = label.report
        errors = (own.errors.train, (own.out_of_fold or own.errors).dev)
        shown = (
            format_error(own.metric, it, interval=True) if it else "undefined" for it in errors
        )
        rows.append((label.name, own.verdict, *shown))
    return rows and [("", "Verdict", "Train error", "Error on unseen rows"), *rows]


def _curve(report: Report) -> list[Sequence[str]]:
    assert report.curve is not None

    def shown(*errors: float) -> Iterable[str]:
        return (format_error(report.metric, error) for error in errors)

    rows: list[Sequence[str]] = [("Rows", "Train", "Dev", "")]
    rows += [(f"{it.size:,}", *shown(it.train, it.dev), "") for it in report.curve.points]
    for it in report.curve.forecast:
        band = " to ".join(shown(it.low, it.high))
        rows.append((f"{it.size:,}", "", *shown(it.dev), f"forecast, 80% band {band}"))
    return rows


def _section(title: str, rows: Sequence[Sequence[str]]) -> Iterator[RenderableType]:
    if not rows:
        return
    grid = Table.grid(padding=(0, 2))
    for _ in rows[0]:
        grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*(_text(cell, "cyan" if cell.startswith("--") else "") for cell in row))
    yield Text()
    yield _text(title, "bold")
    yield grid


def _text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)
