from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from projects.courses.api import CourseRoute
from projects.reviews import gradebook


class GradebookFile(CourseRoute):
    serializer_class = serializers.Serializer

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The released grades, with a row for each student who is invited or has joined."""
        return gradebook.download(self.course, "csv", by=self.user)


urlpatterns = [path("courses/<int:pk>/gradebook.csv", GradebookFile.as_view())]
