from django.db import transaction
from django.db.models import F
from django.urls import reverse

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.semester.models import LookGrant
from projects.teams.access import require
from projects.teams.models import Project
from projects.teams.notifications import notify, team_of


@transaction.atomic
def grant_look(project: Project, reason: str, *, by: User) -> LookGrant:
    require(by, project, "supervise")
    if not reason.strip():
        raise Refused("Say why this team gets another look. It is recorded.", field="reason")
    Project.objects.filter(pk=project.pk).update(test_looks_allowed=F("test_looks_allowed") + 1)
    link = reverse("runs:list", args=[project.pk])
    notify(project, team_of(project), "granted your team another look at test", link, by=by)
    return project.look_grants.create(reason=reason.strip(), by=by)
