from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from projects.accounts import actions
from projects.accounts.forms import NameForm
from projects.accounts.requests import SignedIn
from projects.web.forms import posted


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
