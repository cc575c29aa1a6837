from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.teams.notifications import choose_mail, forget_unseeable

PAGE = 30


def notifications(request: SignedIn) -> HttpResponse:
    if request.method == "POST":
        request.user.notifications.filter(read=False).update(read=True)
        return redirect("teams:notifications")
    forget_unseeable(request.user)
    listed = request.user.notifications.select_related("project")
    page = Paginator(listed, PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "has_mail": settings.MAIL_CONFIGURED}
    return render(request, "teams/notifications.html", context)


@require_POST
def follow(request: SignedIn, pk: int) -> HttpResponse:
    notification = get_object_or_404(request.user.notifications, pk=pk)
    notification.read = True
    notification.save(update_fields=["read"])
    return redirect(notification.link)


@require_POST
def mail(request: SignedIn) -> HttpResponse:
    choose_mail(request.user, wanted="on" in request.POST)
    messages.success(request, f"Mail is {'on' if request.user.wants_mail else 'off'}.")
    return redirect("teams:notifications")
