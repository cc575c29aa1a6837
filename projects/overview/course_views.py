from django.http import HttpResponse

from projects.accounts.requests import SignedIn
from projects.courses.access import enrolment_of
from projects.courses.pages import course_for, course_page
from projects.overview.board import board_of
from projects.overview.board_rows import as_html
from projects.reviews.agenda import agenda_of


def course(request: SignedIn, pk: int) -> HttpResponse:
    """The board for staff, and what is due for a student."""
    course = course_for(request.user, pk)
    if enrolment := enrolment_of(request.user, course):
        agenda = agenda_of(enrolment.team, request.user) if enrolment.team else None
        page = "overview/student.html"
        return course_page(request, course, page, enrolment=enrolment, agenda=agenda)
    milestones = list(course.milestones.all())
    rows = board_of(course, milestones, request.user)
    waiting = [due for row in rows for due in row.waiting]
    return course_page(
        request,
        course,
        "overview/board.html",
        planned=bool(milestones),
        teams=len(rows),
        flagged=sum(bool(row.reasons) for row in rows),
        waiting=len(waiting),
        first=min(waiting, key=lambda due: (due.milestone.due, due.team), default=None),
        rows=as_html(rows),
    )
