from collections.abc import Iterable

from django.db import transaction

from diagnostics.errors import Refused
from projects.accounts.actions import clean_address
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Course, Staff, StaffRole
from projects.semester.inviting import issue
from projects.semester.models import CourseInvitation
from projects.teams.models import Project


@transaction.atomic
def add_staff(course: Course, email: str, role: str, *, by: User) -> Staff | CourseInvitation:
    """A verified address joins at once; any other gets this course's own one-time link."""
    course.lock()
    require_change(by, course)
    email = clean_address(email)
    students = course.enrolments.filter(dropped=False)
    if students.filter(email=email).exists() or students.filter(user__email=email).exists():
        raise Refused(f"{email} is a student in this course. Drop them first.", field="email")
    if course.staff.filter(user__email=email).exists():
        raise Refused(f"{email} is on the staff already.", field="email")
    course.invitations.filter(email=email).delete()
    if user := User.objects.verified().filter(email=email).first():
        return course.staff.create(user=user, role=role)
    invitation = CourseInvitation(course=course, email=email, role=role)
    issue([invitation], by=by)
    return invitation


@transaction.atomic
def remove_staff(post: Staff, *, by: User) -> None:
    course = post.course
    course.lock()
    require_change(by, course)
    if not course.staff.filter(role=StaffRole.INSTRUCTOR).exclude(pk=post.pk).exists():
        raise Refused("A course needs an instructor. Add another one first.")
    post.delete()


def withdraw_staff_invitation(course: Course, email: str, *, by: User) -> None:
    require_change(by, course)
    course.invitations.filter(email=email, enrolment=None).delete()


def give_teams(post: Staff, teams: Iterable[Project], *, by: User) -> None:
    """With none, the assistant reviews every team."""
    require_change(by, post.course)
    if post.role != StaffRole.ASSISTANT:
        raise Refused("An instructor reviews every team.")
    post.teams.set(team for team in teams if team.course_id == post.course_id)
