"""The roster decides who is a member of a course's projects. This keeps the two in step."""

from collections.abc import Iterable

from projects.courses.models import Course, Enrolment
from projects.teams.models import Membership, Role


def reseat(course: Course) -> list[Membership]:
    """Call it under the course's lock, after changing any enrolment's account, team or status.

    Returns the new seats.
    """
    seated = course.enrolments.filter(dropped=False, user__isnull=False, team__isnull=False)
    wanted = set(seated.values_list("user", "team"))
    stale = []
    for seat in Membership.objects.filter(project__course=course):
        held = (seat.user_id, seat.project_id)
        if seat.role == Role.MEMBER and held in wanted:
            wanted.remove(held)
        elif seat.role == Role.MEMBER or held in wanted:
            stale.append(seat.pk)
    Membership.objects.filter(pk__in=stale).delete()
    return Membership.objects.bulk_create(
        Membership(user_id=user, project_id=team, role=Role.MEMBER) for user, team in sorted(wanted)
    )


def shut_out(course: Course, leaving: Iterable[Enrolment]) -> None:
    """Also from the teams that they reviewed as guests. Their work stays."""
    users = [student.user_id for student in leaving if student.user_id]
    Membership.objects.filter(project__course=course, user__in=users).delete()
