from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from projects.accounts import actions, invitations
from projects.accounts.forms import NameForm, SignUpForm
from projects.accounts.requests import SignedIn
from projects.web.forms import posted
from projects.web.refusals import shown_on


def account(request: SignedIn) -> HttpResponse:
    form = NameForm(posted(request), instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, "Your name is saved.")
        return redirect("accounts:account")
    tokens = AuthToken.objects.filter(user=request.user).count()
    return render(request, "accounts/account.html", {"form": form, "tokens": tokens})


@require_POST
@never_cache
def new_token(request: SignedIn) -> HttpResponse:
    return render(request, "accounts/token.html", {"token": actions.new_token(request.user)})


@require_POST
def revoke_tokens(request: SignedIn) -> HttpResponse:
    actions.revoke_tokens(request.user)
    messages.success(request, "Your API tokens no longer work.")
    return redirect("accounts:account")


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token)
    if invitation is None:
        return render(request, "accounts/link_spent.html", status=404)
    if request.method == "POST" and request.user.is_authenticated:
        invitations.accept(invitation, by=request.user)
        return redirect(invitation.place.get_absolute_url())
    form = SignUpForm(posted(request), initial={"name": invitation.known_name})
    if form.is_valid():
        with shown_on(form):
            login(request, invitations.sign_up(invitation, **form.cleaned_data))
            return redirect(invitation.place.get_absolute_url())
    is_new = invitations.may_choose_password(invitation)
    context = {"invitation": invitation, "form": form, "is_new": is_new}
    return render(request, "accounts/join.html", context)
