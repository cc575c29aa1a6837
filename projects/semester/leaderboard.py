"""A shared task's test scores, in order, and which of them only luck may separate."""

import hashlib
from dataclasses import dataclass
from itertools import pairwise

from django.core.cache import cache

from diagnostics.comparison import compare_on
from diagnostics.ranking import Entry, rank_runs
from diagnostics.scoring import Scorer
from projects.datasets.sharing import table_for_scoring
from projects.runs.models import TestLook
from projects.semester.models import SharedTask
from projects.teams.models import Project


@dataclass(frozen=True)
class Place:
    team: Project
    # The team's latest look. Its best would flatter teams that had more.
    look: TestLook | None
    looks_spent: int
    rank: int | None = None
    # Teams in one tier cannot be told apart from its first. Counted from 1.
    tier: int | None = None
    # The titles of the goal's limits that its run misses.
    unmet: tuple[str, ...] = ()


def leaderboard(task: SharedTask) -> list[Place]:
    teams = Project.objects.filter(splits__handout__task=task).order_by("id")
    spent: dict[int, list[TestLook]] = {}
    looks = TestLook.objects.filter(run__split__handout__task=task, project__deleted=None)
    for look in looks.order_by("id").select_related("run__split__dataset"):
        spent.setdefault(look.project_id, []).append(look)
    latest = sorted((own[-1] for own in spent.values()), key=lambda look: look.pk)
    by_id = {team.pk: team for team in teams}
    standings = rank_runs([_entry(task, look) for look in latest])
    tiers = _tiers(task, [latest[it.position] for it in standings if it.rank])
    places = []
    for at, standing in enumerate(standings):
        look = latest[standing.position]
        team, tier = by_id.pop(look.project_id), tiers[at] if standing.rank else None
        unmet = tuple(limit.title for limit in standing.unmet)
        places.append(Place(team, look, len(spent[team.pk]), standing.rank, tier, unmet))
    return places + [Place(team, None, 0) for team in by_id.values()]


def _entry(task: SharedTask, look: TestLook) -> Entry:
    if not task.goal.limits:
        return Entry(look.error.value)
    report = look.run.evaluations.filter(goal=look.goal_id).latest("id").report
    return Entry(look.error.value, report.limits)


def _tiers(task: SharedTask, ranked: list[TestLook]) -> list[int]:
    """Looks never change, so the comparisons are made once for each state of the board."""
    state = str([task.answers_file.name, *(look.pk for look in ranked)])
    key = f"tiers:1:{hashlib.sha256(state.encode()).hexdigest()}"
    return cache.get_or_set(key, lambda: _compare(task, ranked), timeout=None) or []


def _compare(task: SharedTask, ranked: list[TestLook]) -> list[int]:
    """A tier ends at the first team that is clearly worse than its leader, on the same rows."""
    if not ranked:
        return []
    split = ranked[0].run.split
    table = table_for_scoring(split.dataset, task.goal.columns)
    scorer = Scorer.of(table, task.goal, split.load(), ("test",))
    tiers, leader = [1], ranked[0].run.load_outputs()
    for above, look in pairwise(ranked):
        outputs = look.run.load_outputs()
        tied = look.error.value == above.error.value
        if not tied and compare_on(scorer, leader, outputs).outcome == "worse":
            tiers.append(tiers[-1] + 1)
            leader = outputs
        else:
            tiers.append(tiers[-1])
    return tiers
