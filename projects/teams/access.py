"""What each role may do. Seeing is decided earlier, by `visible_to`."""

from typing import Literal

from django.core.exceptions import PermissionDenied

from projects.accounts.models import User
from projects.teams.models import Project, Role

Right = Literal["edit", "own"]

_ROLES: dict[Right, tuple[Role, ...]] = {"edit": (Role.OWNER, Role.MEMBER), "own": (Role.OWNER,)}
_WHY_NOT: dict[Right, str] = {
    "edit": "Reviewers can read and tally, but only the team can change this.",
    "own": "Only an owner of the project can do this.",
}


def may(user: User, project: Project, right: Right) -> bool:
    return project.memberships.filter(user=user, role__in=_ROLES[right]).exists()


def require(user: User, project: Project, right: Right) -> None:
    if not may(user, project, right):
        raise PermissionDenied(_WHY_NOT[right])
