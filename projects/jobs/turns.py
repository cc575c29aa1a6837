"""Whose turn it is: the oldest job of the team that was served least recently."""

from collections import Counter

from django.db.models import F, OuterRef, QuerySet, Subquery

from projects.jobs.models import Job, Status


def next_up() -> Job | None:
    busy_teams = Job.objects.filter(status=Status.RUNNING).values("project")
    return _waiting().exclude(project__in=busy_teams).first()


def place(job: Job) -> int | None:
    """From 1, if the teams now waiting take one turn each, round after round."""
    if job.status != Status.QUEUED:
        return None
    turns = Counter[int]()
    rounds = {}
    for pk, team in _waiting().values_list("pk", "project"):
        rounds[pk] = turns[team]
        turns[team] += 1
    if job.pk not in rounds:
        return None
    return sorted(rounds, key=rounds.__getitem__).index(job.pk) + 1


def _waiting() -> QuerySet[Job]:
    served = Job.objects.filter(project=OuterRef("project"), started__isnull=False)
    return (
        Job.objects.filter(status=Status.QUEUED)
        .alias(served=Subquery(served.order_by("-started").values("started")[:1]))
        .order_by(F("served").asc(nulls_first=True), "pk")
    )
