from django import template

from projects.accounts.models import User
from projects.keeping.deleting import recently_deleted
from projects.keeping.purging import UNDO_FOR
from projects.teams.access import may

register = template.Library()


@register.inclusion_tag("keeping/_deleted.html")
def deleted_projects(user: User) -> dict[str, object]:
    listed = [
        (project, project.deleted and project.deleted + UNDO_FOR, may(user, project, "own"))
        for project in recently_deleted(user)
    ]
    return {"listed": listed}
