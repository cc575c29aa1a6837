from dataclasses import asdict, dataclass
from functools import cache
from zoneinfo import available_timezones

from django.core.exceptions import PermissionDenied
from django.db import transaction

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import require_change, require_rank
from projects.courses.models import Course, StaffRole


@dataclass(frozen=True)
class Setup:
    """Everything that an instructor chooses about a course."""

    name: str
    time_zone: str
    students_form_teams: bool = True
    team_size_limit: int = 4
    hide_verdicts: bool = False


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def require_instructor_account(user: User) -> None:
    if not user.is_instructor:
        raise PermissionDenied(
            "Only an instructor's account can make a course. Ask whoever runs this site."
        )


@transaction.atomic
def create_course(setup: Setup, *, by: User) -> Course:
    require_instructor_account(by)
    _check(setup)
    course = Course.objects.create(**asdict(setup))
    course.staff.create(user=by, role=StaffRole.INSTRUCTOR)
    return course


def change_course(course: Course, setup: Setup, *, by: User) -> None:
    require_change(by, course)
    _check(setup)
    Course.objects.filter(pk=course.pk).update(**asdict(setup))
    course.refresh_from_db()


def set_archived(course: Course, archived: bool, *, by: User) -> None:
    require_rank(by, course, "instructor")
    course.archived = archived
    course.save(update_fields=["archived"])


def _check(setup: Setup) -> None:
    if setup.time_zone not in time_zones():
        raise Refused(
            f"“{setup.time_zone}” is not a time zone. Use a name such as America/New_York.",
            field="time_zone",
        )
