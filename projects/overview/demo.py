"""The demo: an example project to walk through, and a small example course."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from projects.accounts.actions import hand_over
from projects.accounts.models import User
from projects.courses.actions import Setup, create_course
from projects.courses.models import Course, StaffRole
from projects.jobs.actions import enqueue
from projects.overview.examples.stories import ASSISTANT, DOMAIN, TEAMS, WALK_THROUGH
from projects.reviews.planning import remove_milestone, start_plan
from projects.semester.roster.actions import Choices, import_roster
from projects.semester.roster.reading import Roster, Student
from projects.semester.staffing import add_staff
from projects.teams.actions import create_project, describe_project
from projects.teams.models import Project


@transaction.atomic
def start_demo(user: User) -> Project:
    """Only queues the work, so that the first page does not wait for it."""
    # The first account's address is made up, so there is nowhere to send its mail.
    user.is_instructor, user.wants_mail = True, False
    user.save(update_fields=["is_instructor", "wants_mail"])
    project = create_project(WALK_THROUGH.name, about=WALK_THROUGH.about, by=user)
    course = create_course(Setup("Example course", settings.TIME_ZONE), by=user)
    _enrol(course, user)
    _plan(course, user)
    enqueue("projects.overview.tasks.upload_example", project, project=project, by=user)
    return project


def _enrol(course: Course, instructor: User) -> None:
    for email in (*TEAMS, ASSISTANT):
        account = hand_over(email, None, verified=True)
        account.name, account.wants_mail = f"Example {email.partition('@')[0].title()}", False
        account.save()
    add_staff(course, ASSISTANT, StaffRole.ASSISTANT, by=instructor)
    accounts = User.objects.filter(email__endswith=f"@{DOMAIN}")
    students = tuple(
        Student(line, it.email, it.name, team=TEAMS[it.email].name)
        for line, it in enumerate(accounts.exclude(email=ASSISTANT).order_by("id"), start=1)
    )
    import_roster(course, Roster(students), Choices(), by=instructor)
    for email, story in TEAMS.items():
        team = course.projects.get(enrolments__email=email)
        describe_project(team, story.name, about=story.about, by=instructor)
    # They have no password, and this way they cannot be given one that works either.
    accounts.update(is_active=False)


def _plan(course: Course, instructor: User) -> None:
    """The second half of a semester, so that a diagnosis is due and nobody is late."""
    today = timezone.localdate(timezone=course.zone)
    plan = start_plan(course, today - timedelta(weeks=6), today + timedelta(weeks=8), by=instructor)
    for milestone in plan:
        if milestone.due < timezone.now():
            remove_milestone(milestone, by=instructor)
