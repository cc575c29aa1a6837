from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import transaction

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Course, Enrolment
from projects.semester.inviting import enrol_or_invite
from projects.semester.roster.planning import DETAILS, Plan, plan_import
from projects.semester.roster.reading import Roster
from projects.semester.seats import reseat, shut_out
from projects.semester.teaming import make_team
from projects.teams.actions import team_key
from projects.teams.notifications import welcome
from projects.web.mail import post_after_commit, try_mail


@dataclass(frozen=True)
class Choices:
    """The addresses that the instructor agreed to drop, and to move."""

    drop: Collection[str] = ()
    move: Collection[str] = ()

    def applied_to(self, plan: Plan) -> Plan:
        return replace(
            plan,
            absent=[known for known in plan.absent if known.email in self.drop],
            movable=[pair for pair in plan.movable if pair[0].email in self.move],
        )


@transaction.atomic
def import_roster(course: Course, roster: Roster, choices: Choices, *, by: User) -> Plan:
    """Returns what was done. It plans afresh, since the course may have changed since a preview."""
    course.lock()
    require_change(by, course)
    plan = choices.applied_to(plan_import(course, roster))
    added = [(Enrolment(course=course, email=student.email), student) for student in plan.added]
    teams = {team_key(team.name): team for team in course.projects.all()}
    for enrolment, student in (*added, *plan.updated):
        for name in DETAILS:
            setattr(enrolment, name, getattr(student, name) or getattr(enrolment, name))
    for enrolment, student in (*added, *plan.placed, *plan.movable):
        if key := team_key(student.team):
            enrolment.team = teams[key] = teams.get(key) or make_team(course, student.team)
            enrolment.chose_team = False
    for enrolment, _ in plan.restored:
        enrolment.dropped = False
    changed = {known for known, _ in (*plan.restored, *plan.updated, *plan.placed, *plan.movable)}
    Enrolment.objects.bulk_update(
        changed, [*DETAILS, "team", "chose_team", "dropped"], batch_size=500
    )
    Enrolment.objects.bulk_create(enrolment for enrolment, _ in added)
    _drop(course, plan.absent, by)
    enrol_or_invite(course, list(course.enrolments.filter(dropped=False, user=None)), by=by)
    welcome(reseat(course), by=by)
    return plan


@transaction.atomic
def drop_student(student: Enrolment, *, by: User) -> None:
    student.course.lock()
    require_change(by, student.course)
    student.refresh_from_db()
    _drop(student.course, [student], by)


@transaction.atomic
def restore_student(student: Enrolment, *, by: User) -> None:
    course = student.course
    course.lock()
    require_change(by, course)
    student.refresh_from_db()
    addresses = [student.email, student.user.email if student.user else ""]
    invited = course.invitations.filter(email=student.email, enrolment=None)
    if course.staff.filter(user__email__in=addresses).exists() or invited.exists():
        raise Refused(f"{student} is on the course's staff now.")
    student.dropped = False
    student.save(update_fields=["dropped"])
    enrol_or_invite(course, [student], by=by)
    welcome(reseat(course), by=by)


def _drop(course: Course, students: Sequence[Enrolment], by: User) -> None:
    _tell_dropped(course, students, by)
    course.enrolments.filter(pk__in=[student.pk for student in students]).update(dropped=True)
    course.invitations.filter(enrolment__in=students).delete()
    shut_out(course, students)


def _tell_dropped(course: Course, students: Sequence[Enrolment], by: User) -> None:
    """By mail, and on their home page: a notification would go with their project."""
    if not settings.MAIL_CONFIGURED:
        return
    leaving = [student.user_id for student in students if student.user_id and not student.dropped]
    told = User.objects.filter(pk__in=leaving, is_active=True, email_verified=True, wants_mail=True)
    addresses = list(told.values_list("email", flat=True))
    subject = f"You are no longer on the roster of {course}"
    body = f"{by} dropped you from {course}. If that is a mistake, they can restore you.\n"

    def post() -> None:
        for address in addresses:
            try_mail(subject, body, address)

    post_after_commit(post)
