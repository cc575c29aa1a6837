"""What comes of logging a model, and how a notebook shows it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from mlrounds_client.connection import Connection, Refused, Unreachable

ADVICE_SHOWN = 3
_WIDTH = 70


@dataclass(frozen=True, repr=False)
class Diagnosis:
    id: int
    number: int
    url: str
    # As the API gives it.
    report: dict[str, Any]

    @property
    def verdict(self) -> str:
        return str(self.report["verdict"])

    @property
    def errors(self) -> dict[str, float]:
        """By part, in the metric's error form."""
        return {part: it["value"] for part, it in self.report["errors"].items() if it}

    def __repr__(self) -> str:
        summary = self.report["summary"]
        return f"Run {self.number}: {summary['headline']} {summary['sentence']}\n{self.url}"

    def _repr_html_(self) -> str:
        report = self.report
        rows = "".join(
            f"<tr><th>{part.replace('_', '-')}</th><td>{it['value']:.3g}</td>"
            f"<td>{it['low']:.3g} to {it['high']:.3g}</td></tr>"
            for part, it in report["errors"].items()
            if it
        )
        advice = "".join(f"<li>{escape(it['text'])}</li>" for it in report["advice"][:ADVICE_SHOWN])
        return (
            f"<h3>{escape(report['summary']['headline'])}</h3>"
            f"<p>{escape(report['summary']['sentence'])}</p>"
            f"<table><tr><th>{escape(report['metric_title'])}</th><th>Error</th>"
            f"<th>95% interval</th></tr>{rows}</table><ol>{advice}</ol>"
            f'<p><a href="{escape(self.url)}" target="_blank">Open run {self.number}</a></p>'
        )


@dataclass(frozen=True, repr=False)
class Saved:
    """Predictions that could not be sent, in a file that the page at `url` takes, if known."""

    path: Path
    url: str
    why: str

    def __repr__(self) -> str:
        where = f"at {self.url}" if self.url else "under Runs, Bring your own model, Send results."
        return f"{self.why} Upload {self.path} {where}"

    def _repr_html_(self) -> str:
        if not self.url:
            return f"<p>{escape(repr(self))}</p>"
        return (
            f"<p>{escape(self.why)} Download <code>{escape(str(self.path))}</code> and "
            f'<a href="{escape(self.url)}" target="_blank">upload it in your browser</a>.</p>'
        )


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """One line that is written over, and wiped at the end."""
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if text != shown:
            shown = text
            print(f"\r{text:{_WIDTH}.{_WIDTH}}", end="\r" * (not text), file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")


def await_job(connection: Connection, job: int, show: Callable[[str], None]) -> None:
    pause = 0.05
    while (state := connection.ask("GET", f"/api/v1/jobs/{job}/").json())["status"] != "done":
        if state["status"] not in ("queued", "running"):
            raise Refused(state["error"] or "It was cancelled on the site.")
        show(f"{state['progress']:.0%} {state['stage'] or 'Waiting for its turn'}")
        time.sleep(pause)
        pause = min(pause * 1.15, 2)


def await_diagnosis(
    connection: Connection, run: int, job: int, show: Callable[[str], None]
) -> Diagnosis:
    url = f"{connection.url}/runs/{run}/"
    try:
        await_job(connection, job, show)
        made = connection.ask("GET", f"/api/v1/runs/{run}/").json()
        return Diagnosis(run, made["number"], url, made["report"])
    except Unreachable as error:
        raise Unreachable(f"{error} The predictions did arrive: see {url}") from error
