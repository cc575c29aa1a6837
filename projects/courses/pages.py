from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from projects.accounts.models import User
from projects.accounts.requests import SignedIn
from projects.courses.access import Rank, require_rank, staff_role
from projects.courses.models import Course, StaffRole


def course_for(user: User, pk: int, rank: Rank | None = None) -> Course:
    course = get_object_or_404(Course.objects.visible_to(user), pk=pk)
    if rank:
        require_rank(user, course, rank)
    return course


def course_page(
    request: SignedIn, course: Course, template: str, /, **context: object
) -> HttpResponse:
    """Renders a template that extends "courses/base.html", with times in the course's zone."""
    role = staff_role(request.user, course)
    frame = {
        "course": course,
        "is_staff": role is not None,
        "is_instructor": role == StaffRole.INSTRUCTOR,
        "can_manage": role == StaffRole.INSTRUCTOR and not course.archived,
    }
    with timezone.override(course.zone):
        return render(request, template, frame | context)
