"""Looks for drift unasked, keeps the last answer for other pages, and tells the team."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Subquery
from django.urls import reverse
from django.utils import timezone

from projects.teams.models import Project
from projects.teams.notifications import announce
from projects.web.chores import repeat
from serving.models import Version
from serving.traffic.actions import kept_rows
from serving.traffic.drift import DriftReport, drift_of
from serving.traffic.models import DriftCheck, KeptRow

logger = logging.getLogger(__name__)

LOOK_SECONDS = 60
BETWEEN_CHECKS = timedelta(minutes=5)
BETWEEN_NOTICES = timedelta(days=1)


def check_drift(version: Version) -> DriftReport:
    """Whoever asks, the other pages then agree with what they were shown."""
    last_row = kept_rows(version).aggregate(last=Max("id"))["last"]
    report, now = drift_of(version), timezone.now()
    if last_row is None:
        return report
    found = {"last_row": last_row, "status": report.status, "columns": report.columns}
    check, _ = DriftCheck.objects.get_or_create(version=version, defaults=found | {"checked": now})
    since = (check.since or now) if report.status == "drifted" else None
    if (check.last_row, check.status, check.since) != (last_row, report.status, since):
        DriftCheck.objects.filter(pk=check.pk).update(**found, since=since, checked=now)
    return report


def last_checks() -> QuerySet[DriftCheck]:
    """Those of answering versions whose rows are still kept."""
    return DriftCheck.objects.filter(
        Exists(KeptRow.objects.filter(version=OuterRef("version"), id__lte=OuterRef("last_row"))),
        version__number=F("version__deployment__version"),
    )


def check_due() -> None:
    newest = KeptRow.objects.filter(version=OuterRef("pk")).order_by("-id").values("id")[:1]
    versions = Version.objects.filter(
        number=F("deployment__version"), project__in=Project.objects.all()
    ).alias(newest=Subquery(newest))
    rested = Q(drift_check__checked__lte=timezone.now() - BETWEEN_CHECKS)
    due = Q(drift_check=None, newest__isnull=False) | (
        rested & Q(newest__gt=F("drift_check__last_row"))
    )
    for version in versions.filter(due).select_related("deployment", "run__split__dataset"):
        try:
            check_drift(version)
        except Exception:  # One team's damaged files must not leave the others unwatched.
            logger.exception("Could not check deployment %s for drift.", version.deployment_id)
    _tell_teams()


def _tell_teams() -> None:
    """Only of drift that has lasted, since one look in some thousands finds it by chance."""
    now = timezone.now()
    lasting = last_checks().filter(since__lte=now - BETWEEN_CHECKS)
    # Traffic that came since must have been looked at too.
    later = KeptRow.objects.filter(version=OuterRef("version"), id__gt=OuterRef("last_row"))
    confirmed = Q(checked__gte=F("since") + BETWEEN_CHECKS) | ~Q(Exists(later))
    untold = Q(told=None) | (Q(told__lt=F("since")) & Q(told__lte=now - BETWEEN_NOTICES))
    for check in lasting.filter(confirmed, untold).select_related("version__deployment__project"):
        deployment = check.version.deployment
        with transaction.atomic():
            # Every process of the site looks, and only one of them may tell.
            if DriftCheck.objects.filter(untold, pk=check.pk).update(told=now):
                text = f"{deployment}'s traffic has drifted from dev in {check.where}"
                announce(deployment.project, text, reverse("traffic:live", args=[deployment.pk]))


def keep_checking() -> None:
    """In the site and not the worker, whose parent process has no room for pandas."""
    repeat(check_due, LOOK_SECONDS, "drift")
