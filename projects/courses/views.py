from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.courses import actions
from projects.courses.forms import CourseForm
from projects.courses.pages import course_for, course_page
from projects.web.forms import posted


def new_course(request: SignedIn) -> HttpResponse:
    actions.require_instructor_account(request.user)
    form = CourseForm(posted(request))
    if form.is_valid():
        return redirect(actions.create_course(form.setup(), by=request.user))
    return render(request, "courses/new.html", {"form": form})


def settings(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk, "instructor")
    form = CourseForm(posted(request), initial=CourseForm.values_of(course))
    if form.is_valid():
        actions.change_course(course, form.setup(), by=request.user)
        messages.success(request, "The settings are saved.")
        return redirect("courses:settings", pk)
    return course_page(request, course, "courses/settings.html", form=form)


@require_POST
def archive(request: SignedIn, pk: int) -> HttpResponse:
    course = course_for(request.user, pk)
    actions.set_archived(course, "reopen" not in request.POST, by=request.user)
    return redirect("courses:settings", pk)
