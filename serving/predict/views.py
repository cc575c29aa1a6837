"""POST /predict. Nothing here touches a model or the database."""

from time import perf_counter

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.module_loading import import_string
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from diagnostics.errors import Refused
from serving.predict import body, cors, multipart
from serving.predict.door import Door, Unavailable
from serving.predict.keyring import CannotCheck
from serving.predict.routes import Route
from serving.traffic.recording.recorder import new_id, recorder

JSON = "application/json"

door = Door(import_string(settings.PREDICT_ROUTES))
keyring = door.keyring


class Prediction(msgspec.Struct):
    predictions: list[str] | list[float] | list[dict[str, str | None]]
    classes: tuple[str, ...]
    probabilities: list[list[float]] | None
    version: int
    warnings: list[str]
    id: str


class DeploymentKey(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Route]:
        scheme, _, key = request._request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated("Send the header 'Authorization: Bearer KEY'.")
        try:
            route = keyring.find(request.parser_context["kwargs"]["slug"], key.strip())
        except CannotCheck as error:
            raise Unavailable("This key cannot be checked just now. Try again shortly.") from error
        if route is None:
            raise exceptions.AuthenticationFailed(
                "This is not the key of a deployment at this address. It may have been revoked."
            )
        return None, route

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Predict(APIView):
    http_method_names = ["post"]
    authentication_classes = [DeploymentKey]
    permission_classes = []
    parser_classes = []
    renderer_classes = [JSONRenderer]
    # Whether its refusals belong in the deployment's traffic.
    counted = True

    def dispatch(self, request: HttpRequest, slug: str) -> HttpResponseBase:
        self.began = perf_counter()
        origin = request.META.get("HTTP_ORIGIN")
        if origin is None:
            return super().dispatch(request, slug=slug)
        route = keyring.route(slug)
        response: HttpResponseBase
        if request.method == "OPTIONS":  # A browser asks leave first, and without the key.
            response = cors.preflight(route, origin)
        else:
            response = super().dispatch(request, slug=slug)
        cors.mark(response, route, origin)
        return response

    def post(self, request: Request, slug: str) -> HttpResponse:
        route = request.auth
        assert isinstance(route, Route)
        # Before it takes a place, so that a stalled upload keeps nobody from the model.
        data = body.read_bytes(request._request)
        with door.admit(route) as predictor:
            if request._request.content_type == "multipart/form-data":
                rows = multipart.read_rows(request._request, data, predictor.inputs)
                data = msgspec.json.encode({"rows": rows})
            else:
                rows = body.parse_rows(data)
            if predictor.pretrained:
                body.require_few(rows)
            answer = predictor.predict_rows(rows)
            probabilities = None if answer.probabilities is None else answer.probabilities.tolist()
            classes = predictor.target.classes
            sent = Prediction(
                answer.predictions, classes, probabilities, route.version, answer.warnings, new_id()
            )
            reply, seconds = msgspec.json.encode(sent), perf_counter() - self.began
            # Still in its lane, because a deployment that outruns the log waits for it here.
            recorder.answered(route, sent.id, seconds, predictor.inputs, data, answer, reply)
        # DRF's own Response is a template response, which costs more than a one-row prediction.
        return HttpResponse(reply, content_type=JSON)

    def perform_content_negotiation(
        self, request: Request, force: bool = False
    ) -> tuple[BaseRenderer, str]:
        """The answer is JSON whatever the client says that it accepts."""
        return JSONRenderer(), JSON

    def handle_exception(self, exc: Exception) -> Response:
        body.discard(self.request._request)
        status = getattr(exc, "status_code", 500)
        if isinstance(exc, Refused):
            status = 413 if isinstance(exc, body.TooLarge) else 400
        if self.counted:
            route = keyring.route(self.kwargs["slug"])
            recorder.refused(route, status, perf_counter() - self.began)
        if isinstance(exc, Refused):
            return Response({"detail": exc.message, "field": exc.field}, status)
        return super().handle_exception(exc)


def healthz(request: HttpRequest) -> JsonResponse:
    """Healthy once the keys are known: predictions go on through a later database outage."""
    if keyring.ready():
        return JsonResponse({"status": "ok"})
    return JsonResponse({"status": "the database does not answer"}, status=503)


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    body.discard(request)
    detail = (
        "There is no such route. A deployment's page shows its address, which ends in /predict."
    )
    return JsonResponse({"detail": detail}, status=404)
