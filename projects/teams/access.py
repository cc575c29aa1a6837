"""What each role may do. Seeing is decided earlier, by `visible_to`."""

from typing import Literal

from django.core.exceptions import PermissionDenied

from projects.accounts.models import User
from projects.courses.access import require_open, staff_role
from projects.courses.models import Staff, StaffRole
from projects.teams.models import Project, Role

# "review" is to tally and comment; "supervise" is for the course's staff over this team.
Right = Literal["review", "edit", "own", "supervise"]

_ROLES: dict[Right, tuple[Role, ...]] = {
    "review": tuple(Role),
    "edit": (Role.OWNER, Role.MEMBER),
    "own": (Role.OWNER,),
}
_WHY_NOT: dict[Right, str] = {
    "review": "Only the team and its reviewers can do this.",
    "edit": "Reviewers can read and tally, but only the team can change this.",
    "own": "Only an owner of the project, or the instructor of its course, can do this.",
    "supervise": "Only the course's staff can do this.",
}


def may(user: User, project: Project, right: Right) -> bool:
    """Every right is a right to change something, so an archived course grants none."""
    course = project.course
    if course and course.archived:
        return False
    if right in _ROLES and project.memberships.filter(user=user, role__in=_ROLES[right]).exists():
        return True
    if course is None or right == "edit":
        return False
    if right == "own":
        return staff_role(user, course) == StaffRole.INSTRUCTOR
    return Staff.objects.over(course.pk, project.pk).filter(user=user).exists()


def require(user: User, project: Project, right: Right) -> None:
    if project.course:
        require_open(project.course)
    if not may(user, project, right):
        raise PermissionDenied(_WHY_NOT[right])


def verdicts_withheld(project: Project) -> bool:
    """From the team, until it has committed to a diagnosis of its own."""
    return bool(project.course and project.course.hide_verdicts and not project.has_diagnosed)


def sees_verdicts(user: User, project: Project) -> bool:
    if project.course and verdicts_withheld(project):
        return staff_role(user, project.course) is not None
    return True
