"""The site's own views, without a slug in the address and with the key made optional."""

import json

from django.core.files.storage import default_storage
from django.http import HttpRequest, JsonResponse
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from serving.export.standalone import layout
from serving.export.standalone.routes import SLUG, route
from serving.predict import body, describing, views
from serving.predict.routes import Route


class OptionalKey(views.DeploymentKey):
    def authenticate(self, request: Request) -> tuple[None, Route]:
        return super().authenticate(request) if route().key_digests else (None, route())


class Document(describing.Document):
    def get(self, request: Request, slug: str) -> Response:
        with default_storage.open(layout.DOCUMENT) as file:
            # Only the caller knows the address at which it reached the container.
            return Response(json.load(file) | {"servers": [{"url": "/"}]})


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    body.discard(request)
    detail = "There is no such route. Use POST /predict, GET /openapi.json or GET /healthz."
    return JsonResponse({"detail": detail}, status=404)


urlpatterns = [
    path("predict", views.Predict.as_view(authentication_classes=[OptionalKey]), {"slug": SLUG}),
    path("openapi.json", Document.as_view(authentication_classes=[OptionalKey]), {"slug": SLUG}),
    path("healthz", views.healthz),
]

handler404 = not_found
handler500 = "rest_framework.exceptions.server_error"
