"""What each person may do in a course. Seeing is decided earlier, by `visible_to`."""

from typing import Literal

from django.core.exceptions import PermissionDenied

from projects.accounts.models import User
from projects.courses.models import Course, Enrolment, StaffRole

Rank = Literal["staff", "instructor"]

ARCHIVED = "This course is archived, so nothing in it can be changed."
_WHY_NOT: dict[Rank, str] = {
    "staff": "This is for the course's staff.",
    "instructor": "Only an instructor of the course can do this.",
}


def staff_role(user: User, course: Course) -> str | None:
    return course.staff.filter(user=user).values_list("role", flat=True).first()


def enrolment_of(user: User, course: Course) -> Enrolment | None:
    return course.enrolments.filter(user=user, dropped=False).select_related("team").first()


def require_rank(user: User, course: Course, rank: Rank) -> None:
    """For reading, which an archived course still allows."""
    role = staff_role(user, course)
    if role is None or (rank == "instructor" and role != StaffRole.INSTRUCTOR):
        raise PermissionDenied(_WHY_NOT[rank])


def require_open(course: Course) -> None:
    if course.archived:
        raise PermissionDenied(ARCHIVED)


def require_change(user: User, course: Course, rank: Rank = "instructor") -> None:
    require_rank(user, course, rank)
    require_open(course)
