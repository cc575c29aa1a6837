import msgspec
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.knobs.checking import MAX_SEED
from diagnostics.recipe import Recipe
from diagnostics.synthesis.plan import Synthesis
from projects.datasets.models import Split
from projects.jobs.serializers import WorkedSerializer
from projects.runs.synthesis import actions
from projects.runs.synthesis.models import Pool
from projects.teams.routes import Children, One, VisibleRoute
from projects.web.fields import Typed


class PoolSerializer(WorkedSerializer):
    name = serializers.CharField()
    images = serializers.IntegerField(allow_null=True, help_text="How many different ones it has.")
    notes = serializers.ListField(child=serializers.CharField())


class NewPoolSerializer(serializers.Serializer[object]):
    file = serializers.FileField(help_text="A zip of images.")


class AskedPreviewSerializer(serializers.Serializer[object]):
    synthesis = Typed(Synthesis, help_text="As for a new run.")
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)


class Pools(Children):
    """A project's pools of backgrounds for synthesis. A new one is read in the background."""

    queryset = Pool.objects.select_related("job")
    serializer_class = PoolSerializer
    parser_classes = [MultiPartParser]
    parent_field = "project"

    @extend_schema(request=NewPoolSerializer, responses={201: PoolSerializer})
    def post(self, request: Request, pk: int) -> Response:
        project, file = self.parent, self.sent(NewPoolSerializer)["file"]
        return self.created(actions.upload_pool(project, file, by=self.user))


class OnePool(One):
    """A pool of backgrounds, with the status of its reading."""

    queryset = Pool.objects.select_related("job")
    serializer_class = PoolSerializer


class SynthesisPreview(VisibleRoute):
    queryset = Split.objects.select_related("job", "dataset")

    @extend_schema(request=AskedPreviewSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, pk: int) -> Response:
        """A few training rows with their copies, and a few dev rows. Nothing is stored."""
        split = self.get_object()
        recipe = Recipe(drop=tuple(split.left_out), **self.sent(AskedPreviewSerializer))
        return Response(msgspec.to_builtins(actions.preview_of(split, recipe, by=self.user)))


urlpatterns = [
    path("projects/<int:pk>/pools/", Pools.as_view()),
    path("pools/<int:pk>/", OnePool.as_view()),
    path("splits/<int:pk>/synthesis-preview/", SynthesisPreview.as_view()),
]
