from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from projects.overview.record import downloads
from projects.teams.models import Project
from projects.teams.routes import VisibleRoute


class FinalReport(VisibleRoute):
    queryset = Project.objects.all()

    @extend_schema(responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The final report, as one HTML file."""
        return downloads.report_file(self.get_object(), self.user, save=True)


class Export(VisibleRoute):
    queryset = Project.objects.all()

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """The project's data, runs and tallies. Sealed labels and test predictions are left out."""
        return downloads.zip_file(self.get_object(), self.user)


urlpatterns = [
    path("projects/<int:pk>/report.html", FinalReport.as_view()),
    path("projects/<int:pk>/export.zip", Export.as_view()),
]
