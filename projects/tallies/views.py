from django.http import HttpResponse

from projects.accounts.requests import SignedIn
from projects.teams.pages import project_for, project_page


def tallies(request: SignedIn, pk: int) -> HttpResponse:
    return project_page(request, project_for(request.user, pk), "teams/base.html")
