from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.onnx.declaration import Declaration, Signature, Trial
from projects.jobs.serializers import WorkedSerializer
from projects.runs.models import Run
from projects.runs.onnx import actions
from projects.runs.onnx.models import OnnxModel
from projects.runs.serializers import NOTE_LENGTH, RunSummarySerializer
from projects.teams.routes import Children, One, VisibleRoute
from projects.web.fields import Typed
from projects.web.repeats import KEY_HEADER, key_of

MODELS = OnnxModel.objects.select_related("job")


class OnnxModelSerializer(WorkedSerializer):
    split = serializers.IntegerField(source="split_id")
    name = serializers.CharField()
    signature = Typed(Signature, allow_null=True, help_text="The graph's inputs and outputs.")
    declaration = Typed(Declaration, help_text="After a trial, with what was worked out.")
    trial = Typed(Trial, allow_null=True, help_text="Null until it has been tried.")
    run = serializers.IntegerField(source="run_id", allow_null=True)


class OnnxTrialSerializer(serializers.Serializer[object]):
    declaration = Typed(Declaration, default=Declaration)
    own = serializers.FileField(required=False, help_text="Some of your predictions, by row id.")


class OnnxUploadSerializer(OnnxTrialSerializer):
    file = serializers.FileField()
    name = serializers.CharField(required=False, allow_blank=True, max_length=200)


class OnnxAcceptSerializer(serializers.Serializer[object]):
    params = Typed(dict[str, object], required=False)
    losses = Typed(list[float | None], required=False, help_text="By epoch.")
    commit = serializers.CharField(required=False, allow_blank=True, max_length=200)
    hypothesis = serializers.CharField(required=False, allow_blank=True, max_length=NOTE_LENGTH)
    parent_run = serializers.IntegerField(required=False, allow_null=True)
    disagreeing = serializers.BooleanField(
        default=False, help_text="Accept it though it differs from your own predictions."
    )


class OnnxModels(Children):
    """Models uploaded in ONNX. Each is tried on a few rows in the background."""

    queryset = MODELS
    serializer_class = OnnxModelSerializer
    parser_classes = [MultiPartParser]
    parent_field = "split"

    @extend_schema(
        request=OnnxUploadSerializer,
        responses={201: OnnxModelSerializer},
        parameters=[KEY_HEADER],
    )
    def post(self, request: Request, pk: int) -> Response:
        split, sent = self.parent, self.sent(OnnxUploadSerializer)
        return self.created(actions.upload_model(split, **sent, key=key_of(request), by=self.user))


class OneOnnxModel(One):
    """An uploaded model, with the outcome of its trial."""

    queryset = MODELS
    serializer_class = OnnxModelSerializer


class OnnxTrials(VisibleRoute):
    queryset = MODELS
    serializer_class = OnnxModelSerializer
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(request=OnnxTrialSerializer, responses={201: OnnxModelSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Replaces the declaration, and tries it."""
        model, sent = self.get_object(), self.sent(OnnxTrialSerializer)
        return self.created(actions.declare(model, **sent, by=self.user))


class OnnxRuns(VisibleRoute):
    queryset = MODELS
    serializer_class = RunSummarySerializer

    @extend_schema(request=OnnxAcceptSerializer, responses={201: RunSummarySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Accepts a model that passed its trial. Asking again gives the same run."""
        model, sent = self.get_object(), self.sent(OnnxAcceptSerializer)
        run = actions.accept(model, sent, disagreeing=sent.pop("disagreeing"), by=self.user)
        return Response(self.get_serializer(Run.objects.listed().get(pk=run.pk)).data, status=201)


urlpatterns = [
    path("splits/<int:pk>/onnx-models/", OnnxModels.as_view()),
    path("onnx-models/<int:pk>/", OneOnnxModel.as_view()),
    path("onnx-models/<int:pk>/trials/", OnnxTrials.as_view()),
    path("onnx-models/<int:pk>/runs/", OnnxRuns.as_view()),
]
