"""GET /openapi.json, for an app's author who has a key and no account."""

from django.conf import settings
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from serving.openapi import document
from serving.predict import views
from serving.predict.routes import Route


class Document(APIView):
    http_method_names = ["get"]
    authentication_classes = [views.DeploymentKey]
    permission_classes = []
    renderer_classes = [JSONRenderer]

    def get(self, request: Request, slug: str) -> Response:
        route = request.auth
        assert isinstance(route, Route)
        url = f"{settings.PREDICT_URL}/{slug}/predict"
        with views.door.admit(route) as predictor:
            inputs, target, pretrained = predictor.inputs, predictor.target, predictor.pretrained
        return Response(document(url, route.version, inputs, target, pretrained=pretrained))
