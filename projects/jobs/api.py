from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.jobs import actions, turns
from projects.jobs.models import Job
from projects.teams.routes import One, VisibleRoute


class JobSerializer(serializers.ModelSerializer[Job]):
    place = serializers.SerializerMethodField(help_text="In the queue, from 1, while queued.")

    class Meta:
        model = Job
        fields = ["id", "status", "place", "progress", "stage", "error", "created", "ended"]
        read_only_fields = fields

    def get_place(self, job: Job) -> int | None:
        return turns.place(job)


class JobRoute(VisibleRoute):
    queryset = Job.objects.all()
    serializer_class = JobSerializer


class OneJob(JobRoute, One):
    """The background work behind a dataset, a split or a run."""


class Cancel(JobRoute):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Stop a job that is queued or running."""
        job = self.get_object()
        actions.cancel(job, by=self.user)
        return Response(JobSerializer(job).data)


class Retry(JobRoute):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Queue a job that failed or was cancelled again."""
        job = self.get_object()
        actions.retry(job, by=self.user)
        return Response(JobSerializer(job).data)


urlpatterns = [
    path("jobs/<int:pk>/", OneJob.as_view()),
    path("jobs/<int:pk>/cancel/", Cancel.as_view()),
    path("jobs/<int:pk>/retry/", Retry.as_view()),
]
