from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from projects.web.manual import pages


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        connection.cursor().execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
def manual(request: HttpRequest, page: str = "index") -> HttpResponse:
    if page not in pages():
        raise Http404
    return render(request, "web/manual.html", {"page": pages()[page]})


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> JsonResponse:
    detail = "There is no such route. Routes end in a slash, and /api/v1/docs/ lists them."
    return JsonResponse({"detail": detail}, status=404)
