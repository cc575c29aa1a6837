from datetime import datetime

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from projects.accounts.requests import Route
from projects.keeping import deleting
from projects.keeping.purging import UNDO_FOR
from projects.teams.api import ProjectSerializer
from projects.teams.models import Project
from projects.teams.routes import One


class DeletedProjectSerializer(serializers.ModelSerializer[Project]):
    restorable_until = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = ["id", "name", "deleted", "restorable_until"]

    def get_restorable_until(self, project: Project) -> datetime | None:
        return project.deleted and project.deleted + UNDO_FOR


class OneProject(One):
    """A project that you can see."""

    queryset = Project.objects.all()
    serializer_class = ProjectSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Delete the project. An owner can restore it for 30 days."""
        deleting.delete_project(self.get_object(), by=self.user)
        return Response(status=204)


class DeletedRoute(Route):
    queryset = Project.objects.none()
    serializer_class = DeletedProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return deleting.recently_deleted(self.user)


class DeletedProjects(ListModelMixin, DeletedRoute):
    def get(self, request: Request) -> Response:
        """Your deleted projects that can still be restored."""
        return self.list(request)


class Restore(DeletedRoute):
    @extend_schema(request=None, responses=ProjectSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Bring a deleted project back, with its deployments and its waiting jobs."""
        deleting.restore_project(project := self.get_object(), by=self.user)
        return Response(ProjectSerializer(project).data)


urlpatterns = [
    path("projects/<int:pk>/", OneProject.as_view()),
    path("deleted-projects/", DeletedProjects.as_view()),
    path("deleted-projects/<int:pk>/restore/", Restore.as_view()),
]
