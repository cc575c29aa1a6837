"""How a run is doing in use, for the pages outside its deployment."""

from dataclasses import dataclass, replace

from django.db.models import QuerySet

from diagnostics.holdout import judge_live
from diagnostics.report import Stage
from projects.accounts.models import User
from projects.runs.actions import evaluation_of
from projects.runs.final_test import FinalTest, ladder_error
from projects.runs.models import Run
from serving.traffic.actions import TEAM
from serving.traffic.alerts import last_checks
from serving.traffic.models import DriftCheck
from serving.traffic.scoring import Scored, rung_of


@dataclass(frozen=True)
class InUse:
    live: Scored | None
    stage: Stage


def checks_for(viewer: User) -> QuerySet[DriftCheck]:
    """Drift is the team's alone, as its requests are."""
    teams = viewer.memberships.filter(role__in=TEAM).values("project")
    return last_checks().filter(version__project__in=teams).exclude(status="too-few")


def in_use(run: Run, final: FinalTest | None, viewer: User) -> InUse | None:
    """None while there is nothing that `viewer` may be told."""
    if not (run.predictor and run.versions.exists()):
        return None
    # Of several deployments, one that has drifted.
    check = checks_for(viewer).filter(version__run=run).order_by("status", "-checked").first()
    live = rung_of(run)
    if not (live or check):
        return None
    stage = judge_live(evaluation_of(run).report, ladder_error(final), live.error if live else None)
    if check:
        stage = replace(stage, detail=f"{stage.detail} {check.sentence}")
    return InUse(live, stage)
