from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from projects.accounts.requests import SignedIn
from projects.jobs import actions
from projects.jobs.models import Job


@require_GET
def progress(request: SignedIn, pk: int) -> HttpResponse:
    job = _job_for(request, pk)
    if job.finished:
        return HttpResponseClientRefresh()
    return render(request, "jobs/_bar.html", {"job": job})


@require_POST
def cancel(request: SignedIn, pk: int) -> HttpResponse:
    job = _job_for(request, pk)
    actions.cancel(job, by=request.user)
    return _back(request, job)


@require_POST
def retry(request: SignedIn, pk: int) -> HttpResponse:
    job = _job_for(request, pk)
    actions.retry(job, by=request.user)
    return _back(request, job)


def _job_for(request: SignedIn, pk: int) -> Job:
    return get_object_or_404(Job.objects.visible_to(request.user), pk=pk)


def _back(request: SignedIn, job: Job) -> HttpResponse:
    page = request.POST.get("next", "")
    local = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return redirect(page if local else job.project)
