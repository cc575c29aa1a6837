from functools import cached_property

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from projects.accounts.requests import Route
from projects.courses import actions
from projects.courses.models import Course
from projects.courses.pages import course_for


class CourseSerializer(serializers.Serializer[Course]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=120)
    time_zone = serializers.CharField(help_text="An IANA name, such as America/New_York.")
    students_form_teams = serializers.BooleanField(default=actions.Setup.students_form_teams)
    team_size_limit = serializers.IntegerField(required=False, min_value=1, max_value=100)
    hide_verdicts = serializers.BooleanField(required=False)
    archived = serializers.BooleanField(read_only=True)


class CourseRoute(Route):
    """The base of the routes under `courses/ID/`."""

    @cached_property
    def course(self) -> Course:
        return course_for(self.user, self.kwargs["pk"])


class Courses(ListModelMixin, Route):
    queryset = Course.objects.none()
    serializer_class = CourseSerializer

    def get_queryset(self) -> QuerySet[Course]:
        return Course.objects.visible_to(self.user)

    def get(self, request: Request) -> Response:
        """The courses that you teach or take."""
        return self.list(request)

    @extend_schema(responses={201: CourseSerializer})
    def post(self, request: Request) -> Response:
        """Make a course. It takes an instructor's account."""
        actions.require_instructor_account(self.user)
        course = actions.create_course(actions.Setup(**self.sent(CourseSerializer)), by=self.user)
        return Response(CourseSerializer(course).data, status=201)


class OneCourse(CourseRoute):
    """A course and its settings."""

    serializer_class = CourseSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(CourseSerializer(self.course).data)


urlpatterns = [
    path("courses/", Courses.as_view()),
    path("courses/<int:pk>/", OneCourse.as_view()),
]
