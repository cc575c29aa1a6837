"""Where each team stands with each milestone. Lateness is never stored: a deadline can move."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.urls import reverse
from django.utils import timezone

from projects.reviews.models import Extension, Milestone, State, Submission
from projects.teams.models import Project

# A deadline of 23:59 lasts until midnight.
LAST_MINUTE = timedelta(minutes=1)
LABELS: dict[str, str] = {"open": "to do", "overdue": "overdue", **dict(State.choices)}


def spell(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


class HandIn(NamedTuple):
    """The little of a team's latest submission that a list needs."""

    state: str
    handed_in: datetime
    created: datetime
    diagnosis: str
    contradicts: bool
    wrong_gap: bool

    @classmethod
    def of(cls, submission: Submission) -> "HandIn":
        return cls._make(getattr(submission, name) for name in cls._fields)


@dataclass(slots=True)
class Due:
    milestone: Milestone
    team: int
    deadline: datetime
    work: HandIn | None
    # A key of LABELS.
    state: str

    @classmethod
    def of(
        cls,
        milestone: Milestone,
        team: int,
        extended_to: datetime | None,
        work: HandIn | None,
        now: datetime,
    ) -> "Due":
        deadline = max(milestone.due, extended_to or milestone.due)
        state = work.state if work else "overdue" if now >= deadline + LAST_MINUTE else "open"
        return cls(milestone, team, deadline, work, state)

    @property
    def label(self) -> str:
        return LABELS[self.state]

    @property
    def when(self) -> str:
        return spell(self.deadline, self.milestone.course.zone)

    @property
    def extended(self) -> bool:
        return self.deadline > self.milestone.due

    @property
    def passed(self) -> bool:
        return timezone.now() >= self.deadline + LAST_MINUTE

    @property
    def late(self) -> bool:
        if self.work is None:
            return self.state == "overdue"
        return self.work.handed_in >= self.deadline + LAST_MINUTE

    @property
    def owed(self) -> bool:
        return self.work is None or self.state == State.CHANGES

    @property
    def link(self) -> str:
        return reverse("reviews:work", args=[self.team, self.milestone.pk])


def dues_by_team(milestones: Sequence[Milestone], teams: Sequence[int]) -> dict[int, list[Due]]:
    """In two queries, however many teams there are."""
    ids = [milestone.pk for milestone in milestones]
    # For many teams, it is quicker to read the whole course than to name each.
    wanted: dict[str, object] = {"milestone__in": ids}
    if len(teams) == 1:
        wanted["project"] = teams[0]
    granted = Extension.objects.filter(**wanted).values_list("project", "milestone", "due")
    extended = {(team, milestone): due for team, milestone, due in granted}
    latest = Submission.objects.filter(latest=True, **wanted).order_by()
    rows = latest.values_list("project", "milestone", *HandIn._fields)
    handed = {row[:2]: HandIn._make(row[2:]) for row in rows}
    now, plan = timezone.now(), list(zip(milestones, ids, strict=True))
    return {
        team: [
            Due.of(it, team, extended.get((team, pk)), handed.get((team, pk)), now)
            for it, pk in plan
        ]
        for team in teams
    }


def dues_of(project: Project) -> list[Due]:
    if project.course is None:
        return []
    return dues_by_team(list(project.course.milestones.all()), [project.pk])[project.pk]


def due_of(project: Project, milestone: Milestone) -> Due:
    return dues_by_team([milestone], [project.pk])[project.pk][0]


def what_is_due(dues: Sequence[Due]) -> list[Due]:
    """Everything overdue or sent back, and the next that is open."""
    coming = sorted((due for due in dues if due.state == "open"), key=lambda due: due.deadline)
    return [due for due in dues if due.owed and due.state != "open"] + coming[:1]
