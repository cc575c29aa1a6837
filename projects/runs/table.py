"""The run table: which runs it holds, in what order, and the same as a spreadsheet."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from projects.accounts.models import User
from projects.runs.models import RunQuerySet
from projects.runs.reports import verdict_for, with_verdict
from projects.teams.models import Project
from projects.web.spreadsheets import Cell

HEADS = (
    "split", "rank", "run", "status", "model", "settings", "left out", "metric", "train error",
    "dev error", "dev low", "dev high", "verdict", "limits not met", "not rescored because",
    "starred", "hypothesis", "note", "by", "started",
)  # fmt: skip


@dataclass(frozen=True)
class Filter:
    # An id. With none, every split, each ranked apart, the newest first.
    split: int | None = None
    model: str = ""
    verdict: str = ""
    starred: bool = False
    words: str = ""
    newest: bool = False


def runs_in_table(project: Project, wanted: Filter, viewer: User) -> RunQuerySet:
    # Through the project, so that no row has to fetch it again.
    runs = project.runs.all().listed()
    if wanted.split is not None:
        runs = runs.filter(split=wanted.split)
    if wanted.model:
        runs = runs.filter(stored_recipe__model=wanted.model)
    if wanted.verdict:
        runs = with_verdict(runs, wanted.verdict, viewer)
    if wanted.starred:
        runs = runs.filter(starred=True)
    if wanted.words:
        runs = runs.filter(Q(note__icontains=wanted.words) | Q(hypothesis__icontains=wanted.words))
    return runs.order_by("-split_id", "-number") if wanted.newest else runs.best_first()


def spreadsheet_rows(runs: RunQuerySet, viewer: User) -> Iterator[list[Cell]]:
    for run in runs.select_related("split", "by", "evaluation__goal"):
        scores: list[Cell] = [None] * 7
        if scored := run.evaluation:
            scores = [
                scored.goal.value.metric.title,
                scored.train_error,
                scored.dev_error,
                scored.dev_low,
                scored.dev_high,
                verdict_for(run, viewer),
                "; ".join(f"{limit.title}: {limit.shown}" for limit in scored.unmet),
            ]
        yield [
            *(run.split.number, run.rank, run.number, run.status, run.recipe.model, run.settings),
            ", ".join(run.recipe.drop),
            *scores,
            *(run.why_not_rescored, "yes" if run.starred else "", run.hypothesis, run.note),
            run.by.email if run.by else "",
            run.created.isoformat(timespec="seconds"),
        ]
