from django.http import HttpResponse

from projects.accounts.requests import SignedIn
from projects.courses.access import enrolment_of
from projects.courses.pages import course_for, course_page


def course(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk)
    return course_page(
        request,
        course,
        "semester/course.html",
        enrolment=enrolment_of(request.user, course),
        students=course.enrolments.filter(dropped=False).count(),
    )
