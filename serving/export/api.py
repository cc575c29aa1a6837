from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from projects.runs.models import Run
from projects.teams.routes import VisibleRoute
from serving.export import actions


class Export(VisibleRoute):
    queryset = Run.objects.all()

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        """A folder that Docker builds into an image that serves this run's `POST /predict`."""
        return actions.export(self.get_object(), by=self.user)
