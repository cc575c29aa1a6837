from datetime import timedelta

from django.db import transaction

from projects.accounts.models import User
from projects.courses.access import require_rank
from projects.courses.actions import Setup, create_course, set_archived
from projects.courses.models import Course, Staff, StaffRole
from projects.reviews.planning import copy_plan


@transaction.atomic
def copy_course(old: Course, name: str, *, shift: timedelta, archive: bool, by: User) -> Course:
    """Next semester's course: the plan and the instructors, and no student, team or grade."""
    require_rank(by, old, "instructor")
    setup = Setup(
        name, old.time_zone, old.students_form_teams, old.team_size_limit, old.hide_verdicts
    )
    new = create_course(setup, by=by)
    colleagues = old.staff.filter(role=StaffRole.INSTRUCTOR).exclude(user=by)
    Staff.objects.bulk_create(
        Staff(course=new, user_id=post.user_id, role=post.role) for post in colleagues
    )
    copy_plan(old, new, shift)
    if archive:
        set_archived(old, True, by=by)
    return new
