"""Kept requests are the team's alone: its reviewers and its course's staff see only live error."""

import hashlib
from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from diagnostics import limits
from diagnostics.drift.labelled import check_label
from diagnostics.drift.sampling import RECENT_ONLY
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.teams.access import require
from projects.teams.models import Project, Role
from serving.models import Deployment, Version
from serving.traffic.models import Answers, Draw, DriftCheck, KeptRow, SentLabel
from serving.traffic.recording.pocket import as_text
from serving.traffic.recording.writing import expire, oldest_kept

TEAM = (Role.OWNER, Role.MEMBER)


def is_on_team(user: User, project: Project) -> bool:
    return project.memberships.filter(user=user, role__in=TEAM).exists()


def require_team(user: User, project: Project) -> None:
    if not is_on_team(user, project):
        raise PermissionDenied("Only the team itself can see what its deployment is asked.")


def kept_rows(version: Version) -> QuerySet[KeptRow]:
    """Without any that have expired and are about to be deleted."""
    return KeptRow.objects.filter(
        version=version, at__gte=oldest_kept(version.deployment.keep_days)
    )


def random_sample(rows: QuerySet[KeptRow]) -> QuerySet[KeptRow]:
    """`rows` are all that are kept from some moment until now."""
    return rows.filter(priority__lt=RECENT_ONLY).order_by("priority")[: limits.LIVE_SAMPLE]


def set_keeping(deployment: Deployment, *, keeps_requests: bool, keep_days: int, by: User) -> None:
    """Turning it off deletes what was kept. An archived course does not prevent that."""
    require_team(by, deployment.project)
    if keeps_requests:
        require(by, deployment.project, "edit")
    if not 1 <= keep_days <= limits.LIVE_DAYS:
        raise Refused(f"Keep requests for 1 to {limits.LIVE_DAYS} days.", field="keep_days")
    was_keeping = deployment.keeps_requests
    deployment.keeps_requests, deployment.keep_days = keeps_requests, keep_days
    with transaction.atomic():
        # First, because this takes the lock that the prediction server writes under.
        deployment.save(update_fields=["keeps_requests", "keep_days"])
        if not keeps_requests:
            for model in (KeptRow, Answers, SentLabel, Draw, DriftCheck):
                model._default_manager.filter(version__deployment=deployment).delete()
        elif not was_keeping:
            # An empty draw, which tells the prediction server that a new period starts.
            for version in deployment.versions.all():
                _new_draw(version, number=0, last_row=0, by=by).save()
    expire()


def draw_sample(version: Version, *, by: User) -> Draw:
    """From the traffic since the last draw that has labels, which then closes."""
    require(by, version.project, "edit")
    with transaction.atomic():
        Deployment.objects.select_for_update(no_key=True).values("pk").get(pk=version.deployment_id)
        last = version.draws.filter(rows__label__isnull=False).first()
        fresh = kept_rows(version).filter(id__gt=last.last_row if last else 0)
        chosen = list(random_sample(fresh).values_list("id", flat=True))
        if not chosen:
            since = f" since {last} was drawn".lower() if last else ""
            raise Refused(f"No prediction of version {version.number} has been kept{since}.")
        KeptRow.objects.filter(version=version, draw__isnull=False, label=None).update(draw=None)
        version.draws.filter(id__gt=last.pk if last else 0).delete()
        number = last.number + 1 if last else 1
        draw = _new_draw(version, number, fresh.aggregate(last=Max("id"))["last"], by)
        draw.since = fresh.only("at").earliest("at").moment
        draw.save()
        KeptRow.objects.filter(id__in=chosen).update(draw=draw)
    return draw


def rows_of(draw: Draw) -> QuerySet[KeptRow]:
    return kept_rows(draw.version).filter(draw=draw)


def in_turn(ids: Sequence[int], user: User) -> list[int]:
    """A fixed random order for each teammate, so that two seldom meet and none can pick."""
    return sorted(ids, key=lambda pk: hashlib.sha256(f"{user.pk} {pk}".encode()).digest())


def label_row(row: KeptRow, label: object, *, by: User) -> None:
    """None means that the teammate cannot tell."""
    version = row.version
    require(by, version.project, "edit")
    if row.dataset_id:
        raise Refused("This row has joined the data, where its label may be sealed.", field="label")
    row.label = as_text(None if label is None else check_label(version.run.split.target, label))
    row.labelled_by, row.labelled = by, timezone.now()
    # Not `save`, which fails if the row has expired meanwhile.
    KeptRow.objects.filter(pk=row.pk).update(label=row.label, labelled_by=by, labelled=row.labelled)


def _new_draw(version: Version, number: int, last_row: int, by: User) -> Draw:
    return Draw(
        project=version.project,
        version=version,
        number=number,
        last_row=last_row,
        since=timezone.now(),
        by=by,
    )
