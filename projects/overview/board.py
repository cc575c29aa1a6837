"""A row for each team, with those that need a look first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from projects.accounts.models import User
from projects.courses.models import Course
from projects.overview.standings import Standing, last_marks, last_worked, standings_of
from projects.reviews.deadlines import Due, dues_by_team
from projects.reviews.models import Milestone, State
from projects.teams.models import Project, name_order

WEEK = timedelta(days=7)


@dataclass(slots=True)
class Row:
    team: int
    name: str
    dues: list[Due]
    waiting: list[Due]
    standing: Standing
    # Whole days since the team last ran, tallied or submitted anything.
    idle: int | None
    reasons: list[str]


def board_of(course: Course, milestones: Sequence[Milestone], viewer: User) -> list[Row]:
    visible = Project.objects.visible_to(viewer).filter(course=course).order_by("id")
    teams = list(
        visible.annotate(worked=last_worked()).values_list("id", "name", "created", "worked")
    )
    standings = standings_of(course, {team: worked for team, _, _, worked in teams})
    dues, marked = dues_by_team(milestones, list(standings)), last_marks(course)
    now = timezone.now()
    # In the first weeks nobody has a run, and that is no reason to look.
    first_run = next((it.due for it in milestones if it.asks_run), now)
    rows = []
    for team, name, created, worked in teams:
        own, standing = dues[team], standings[team]
        times = [worked, marked.get(team), *(due.work.created for due in own if due.work)]
        active: datetime | None = max(filter(None, times), default=None)
        reasons = list(_reasons(own, standing, first_run - now <= WEEK))
        quiet = now - (active or created)
        if quiet >= WEEK and not course.archived and (not own or any(due.owed for due in own)):
            reasons.append(f"stalled for {quiet.days} days")
        waiting = [due for due in own if due.state == State.WAITING]
        rows.append(
            Row(team, name, own, waiting, standing, quiet.days if active else None, reasons)
        )
    return sorted(rows, key=lambda row: (-len(row.reasons), not row.waiting, name_order(row.name)))


def _reasons(dues: Sequence[Due], standing: Standing, run_expected: bool) -> Iterator[str]:
    if run_expected and not standing.runs:
        yield "no baseline yet"
    if standing.leak:
        yield "a leak"
    diagnosed = [due.work for due in dues if due.work and due.work.diagnosis]
    # Approving it says that the staff have seen the disagreement.
    if diagnosed and (last := max(diagnosed, key=lambda it: it.created)).state != State.APPROVED:
        if last.contradicts:
            yield f"says {last.diagnosis}, against a clear verdict"
        if last.wrong_gap:
            yield "working on the wrong gap"
    late = [due.milestone.title for due in dues if due.state != State.APPROVED and due.late]
    if late:
        yield f"late with {late[0]}" + (f" and {len(late) - 1} more" if late[1:] else "")
