from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.overview.storage import actions
from projects.teams.models import Project
from projects.teams.routes import VisibleRoute


class StorageShareSerializer(serializers.Serializer[actions.Share]):
    kind = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes.")


class StoredThingSerializer(StorageShareSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class StorageSerializer(serializers.Serializer[actions.Storage]):
    used = serializers.IntegerField(help_text="In bytes.")
    limit = serializers.IntegerField(allow_null=True)
    kinds = StorageShareSerializer(many=True)
    largest = StoredThingSerializer(many=True)


class StorageRoute(VisibleRoute):
    queryset = Project.objects.all()
    serializer_class = StorageSerializer


class Storage(StorageRoute):
    @extend_schema(parameters=[OpenApiParameter("kind", description="List only this kind.")])
    def get(self, request: Request, pk: int) -> Response:
        """The space that the team's files take, and the hundred largest things."""
        storage = actions.storage_of(self.get_object(), request.query_params.get("kind", ""))
        return Response(StorageSerializer(storage).data)


class Stored(StorageRoute):
    def delete(self, request: Request, pk: int, kind: str, thing: int) -> Response:
        """Delete one thing, to free its space."""
        actions.free(self.get_object(), kind, thing, by=self.user)
        return Response(status=204)


urlpatterns = [
    path("projects/<int:pk>/storage/", Storage.as_view()),
    path("projects/<int:pk>/storage/<slug:kind>/<int:thing>/", Stored.as_view()),
]
