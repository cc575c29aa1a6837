"""/metrics, for the operator alone."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    sent = request.headers.get("Authorization", "")
    if not constant_time_compare(sent, f"Bearer {settings.METRICS_TOKEN}"):
        refusal = "Send the header 'Authorization: Bearer TOKEN', with MLROUNDS_METRICS_TOKEN.\n"
        return HttpResponse(refusal, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    # Imported here, so that a site which nobody scrapes does not hold the library.
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from serving.traffic.totals import Totals

    return HttpResponse(generate_latest(Totals()), CONTENT_TYPE_PLAIN_0_0_4)
