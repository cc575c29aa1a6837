"""Each team's runs, boiled down to a line of the board.

Scores change only through a team's jobs. So a line is kept until the team's latest job is
another. The worker renews it after each job, and the board works out any that it finds stale.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from django.core.cache import cache
from django.db.models import Max, OuterRef, Subquery
from django.db.models.functions import Coalesce

from diagnostics.metrics.digits import format_error, format_gap
from projects.courses.models import Course
from projects.datasets.models import Split
from projects.jobs.models import Job
from projects.reviews.checklist import LEAKS
from projects.runs.models import Run
from projects.tallies.models import Mark
from projects.teams.models import Project

FORMAT = 1
TREND_POINTS = 12
MARKS_KEPT_SECONDS = 300


class Standing(NamedTuple):
    """Of the runs on the team's newest dev set. Its baseline is the first of them."""

    runs: int = 0
    error: str = ""
    gain: str = ""
    # The best dev error after each run, as the points of a line 60 wide and 16 high.
    trend: str = ""
    verdict: str = ""
    leak: bool = False


class _Scored(NamedTuple):
    pk: int
    split: int
    place: int
    error: float
    metric: str
    verdict: str


def last_worked() -> Subquery:
    """For a query of projects: when each one's latest job started or ended."""
    started = Job.objects.filter(project=OuterRef("pk"), started__isnull=False).order_by("-started")
    return Subquery(started.values(at=Coalesce("ended", "started"))[:1])


def renew_line(job_id: int) -> None:
    """Two workers may overwrite each other's line, which only leaves one for the board to do."""
    teams = Project.objects.filter(jobs=job_id).select_related("course")
    team = teams.annotate(worked=last_worked()).first()
    if team and team.course:
        standings_of(team.course, {team.pk: team.worked})


def standings_of(course: Course, worked: Mapping[int, datetime | None]) -> dict[int, Standing]:
    """`worked` has each team's `last_worked`."""
    key = _key("standings", course)
    kept: dict[int, tuple[datetime | None, Standing]] = cache.get(key, {})
    if stale := [team for team, at in worked.items() if team not in kept or kept[team][0] != at]:
        kept |= {team: (worked[team], line) for team, line in _work_out(stale).items()}
        cache.set(key, kept, timeout=None)
    return {team: kept[team][1] for team in worked}


def last_marks(course: Course) -> dict[int, datetime]:
    """When each team last tallied an error, to within a few minutes."""
    marks = Mark.objects.filter(item__tally__project__course=course)
    newest = marks.values_list("item__tally__project").annotate(Max("saved"))
    return cache.get_or_set(_key("marks", course), lambda: dict(newest), MARKS_KEPT_SECONDS) or {}


def _key(what: str, course: Course) -> str:
    # With the time, because an id can come round again when a database is restored.
    return f"board:{FORMAT}:{what}:{course.pk}:{course.created.timestamp()}"


def _work_out(teams: Sequence[int]) -> dict[int, Standing]:
    placed = Run.objects.filter(project__in=teams, place__isnull=False).order_by("number")
    scores = (f"evaluation__{name}" for name in ("dev_error", "metric", "verdict"))
    runs = defaultdict(list)
    for row in placed.values_list("project", "pk", "split", "place", *scores):
        runs[row[0]].append(_Scored._make(row[1:]))
    newest = {team: max(run.split for run in own) for team, own in runs.items()}
    splits = Split.objects.only("stored_findings", "stored_target").in_bulk(newest.values())
    leaky = _leaky_runs(splits.values())
    found = {team: _standing(runs[team], split, leaky) for team, split in newest.items()}
    return {team: found.get(team, Standing()) for team in teams}


def _leaky_runs(splits: Iterable[Split]) -> set[int]:
    """Recipes are slow to read, so only those on a split with a leak are."""
    telling, overlapping = {}, set()
    for split in splits:
        if leaks := [finding for finding in split.findings if finding.code in LEAKS]:
            telling[split.pk] = {name for it in leaks for name in it.columns} - {
                split.target.column
            }
            if any(finding.code == "split-overlap" for finding in leaks):
                overlapping.add(split.pk)
    runs = Run.objects.filter(split__in=telling).values_list("pk", "split", "stored_recipe__drop")
    return {
        pk
        for pk, split, dropped in runs
        if split in overlapping or telling[split].difference(dropped or ())
    }


def _standing(every: Sequence[_Scored], split: int, leaky: set[int]) -> Standing:
    runs = [run for run in every if run.split == split]
    # Once a team has dropped a leak, the flattering scores from before are no longer its best.
    if not (leak := runs[-1].pk in leaky):
        runs = [run for run in runs if run.pk not in leaky]
    leaders = list(accumulate(runs, _better))
    best = leaders[-1]
    return Standing(
        runs=len(every),
        error=format_error(best.metric, best.error),
        gain="none" if best is runs[0] else format_gap(best.metric, runs[0].error - best.error),
        trend=_line([run.error for run in leaders]),
        verdict=best.verdict,
        leak=leak,
    )


def _better(one: _Scored, other: _Scored) -> _Scored:
    return other if other.place < one.place else one


def _line(errors: Sequence[float]) -> str:
    """It rises as the error falls."""
    if (count := min(len(errors), TREND_POINTS)) < 2:
        return ""
    shown = [errors[round(at * (len(errors) - 1) / (count - 1))] for at in range(count)]
    worst, spread = max(shown), max(shown) - min(shown) or 1
    return " ".join(
        f"{60 * at / (count - 1):.0f},{15 - 14 * (worst - error) / spread:.0f}"
        for at, error in enumerate(shown)
    )
