"""Making teams, and putting students in them. Each change holds the course's lock."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, QuerySet

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import enrolment_of, require_change, require_open
from projects.courses.models import Course, Enrolment
from projects.semester.handouts import hand_out_open_task
from projects.semester.seats import reseat
from projects.teams.actions import require_free_name
from projects.teams.models import Membership, Project
from projects.teams.notifications import welcome


def teams_of(course: Course) -> QuerySet[Project]:
    """Each with `students`: those invited or joined, and not dropped."""
    students = Prefetch(
        "enrolments", Enrolment.objects.active().select_related("user"), to_attr="students"
    )
    return course.projects.order_by("id").prefetch_related(students)


def make_team(course: Course, name: str) -> Project:
    team = course.projects.create(name=" ".join(name.split()))
    hand_out_open_task(course, [team])
    return team


@transaction.atomic
def add_team(course: Course, name: str, *, by: User) -> Project:
    course.lock()
    require_change(by, course)
    require_free_name(course, name)
    return make_team(course, name)


@transaction.atomic
def move_student(student: Enrolment, team: Project | None, *, by: User) -> None:
    """Their work stays with the team that they did it in. The size limit does not bind staff."""
    student.course.lock()
    require_change(by, student.course)
    if team != student.team:
        welcome(_place(student, team), by=by)


@transaction.atomic
def remove_team(team: Project, course: Course, *, by: User) -> None:
    course.lock()
    require_change(by, course)
    if why := _why_kept(team):
        raise Refused(f"“{team}” {why}, so it cannot be removed.")
    team.delete()


@transaction.atomic
def start_team(course: Course, name: str, *, by: User) -> Project:
    student = _without_a_team(course, by)
    require_free_name(course, name)
    _place(student, team := make_team(course, name), chosen=True)
    return team


@transaction.atomic
def join_team(course: Course, team: Project, *, by: User) -> None:
    student = _without_a_team(course, by)
    if why := why_closed(course, list(team.enrolments.filter(dropped=False))):
        raise Refused(f"“{team}” is {why}.")
    _place(student, team, chosen=True)


def why_closed(course: Course, students: Sequence[Enrolment]) -> str | None:
    """Why a student cannot join a team that has these students."""
    if len(students) >= course.team_size_limit:
        return "full"
    return None if all(student.chose_team for student in students) else "set by the staff"


@transaction.atomic
def leave_team(course: Course, *, by: User) -> None:
    student = _choosing(course, by)
    if (team := student.team) is None:
        return
    if not student.chose_team:
        raise Refused("The staff put you in this team, so only an instructor can move you.")
    # Otherwise a student could tour the teams, reading their work and spending their looks.
    if has_work(team):
        raise Refused("Your team has started work, so only an instructor can move you now.")
    _place(student, None)
    if not _why_kept(team):
        team.delete()


def has_work(team: Project) -> bool:
    made = team.runs, team.datasets.filter(answers_file=""), team.submissions, team.grades
    return any(things.exists() for things in made)


def _why_kept(team: Project) -> str | None:
    if team.enrolments.filter(dropped=False).exists():
        return "has students"
    if has_work(team):
        return "has work in it"
    # An assistant who lost their last team would be left reviewing all of them.
    return "is given to an assistant" if team.assistants.exists() else None


def _choosing(course: Course, user: User) -> Enrolment:
    course.lock()
    require_open(course)
    student = enrolment_of(user, course)
    if student is None:
        raise PermissionDenied("Only a student of the course can be in one of its teams.")
    if not course.students_form_teams:
        raise PermissionDenied("In this course, the staff make the teams.")
    return student


def _without_a_team(course: Course, user: User) -> Enrolment:
    student = _choosing(course, user)
    if student.team:
        raise Refused(f"You are in “{student.team}” already.")
    return student


def _place(student: Enrolment, team: Project | None, *, chosen: bool = False) -> list[Membership]:
    # Read again under the lock: its last member may have left, taking the team with them.
    if team and not student.course.projects.filter(pk=team.pk).exists():
        raise Refused(f"This course has no team “{team}”.", field="team")
    student.team, student.chose_team = team, chosen
    student.save(update_fields=["team", "chose_team"])
    return reseat(student.course)
