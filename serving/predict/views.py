"""POST /predict. Nothing here touches a model or the database."""

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from diagnostics.errors import Refused
from serving.predict import body
from serving.predict.keyring import CannotCheck, Keyring
from serving.predict.routes import Route, read_routes
from serving.predict.shelf import Shelf

JSON = "application/json"

shelf = Shelf()
keyring = Keyring(read_routes, on_refresh=shelf.keep_only)


class Prediction(msgspec.Struct):
    predictions: list[str] | list[float]
    classes: tuple[str, ...]
    probabilities: list[list[float]] | None
    version: int
    warnings: list[str]


class Unavailable(exceptions.APIException):
    status_code = 503
    wait = 5  # DRF sends it as Retry-After.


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
                "This is not the key of a deployment at this address. It may have been replaced."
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

    def post(self, request: Request, slug: str) -> HttpResponse:
        route = request.auth
        assert isinstance(route, Route)
        if route.stopped:
            raise exceptions.PermissionDenied(
                "This deployment is stopped. Its team can restart it."
            )
        predictor = shelf.get(route.predictor)
        if predictor is None:
            raise Unavailable(
                "This deployment's model cannot be loaded. The server's log says why."
            )
        answer = predictor.predict_rows(body.read_rows(request._request))
        probabilities = None if answer.probabilities is None else answer.probabilities.tolist()
        classes = predictor.target.classes
        sent = Prediction(
            answer.predictions, classes, probabilities, route.version, answer.warnings
        )
        # DRF's own Response is a template response, which costs more than a one-row prediction.
        return HttpResponse(msgspec.json.encode(sent), content_type=JSON)

    def perform_content_negotiation(
        self, request: Request, force: bool = False
    ) -> tuple[BaseRenderer, str]:
        """The answer is JSON whatever the client says that it accepts."""
        return JSONRenderer(), JSON

    def handle_exception(self, exc: Exception) -> Response:
        body.discard(self.request._request)
        if isinstance(exc, Refused):
            status = 413 if isinstance(exc, body.TooLarge) else 400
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
