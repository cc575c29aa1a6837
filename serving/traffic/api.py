from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from projects.datasets.serializers import DatasetSerializer
from projects.runs.final_test import final_test
from projects.runs.models import Run
from projects.teams.routes import VisibleRoute
from serving.models import Deployment, Version
from serving.traffic import actions, adding, scoring
from serving.traffic import serializers as shapes
from serving.traffic.alerts import check_drift
from serving.traffic.counts import PERIODS, traffic_of
from serving.traffic.models import Draw, KeptRow
from serving.traffic.standing import in_use
from serving.traffic.views import version_of

of_a_version = extend_schema(parameters=[shapes.WhichVersion])


class TeamRoute(VisibleRoute):
    def get_object(self) -> Any:
        found = super().get_object()
        actions.require_team(self.user, found.project)
        return found

    def shown(self, value: object, status: int = 200) -> Response:
        return Response(self.get_serializer(value).data, status)


class OfDeployment(TeamRoute):
    queryset = Deployment.objects.all()

    def get_version(self) -> Version:
        return version_of(self.get_object(), self.request.query_params.get("version"))


class Traffic(OfDeployment):
    serializer_class = shapes.TrafficSerializer

    @extend_schema(parameters=[shapes.WhichPeriod])
    def get(self, request: Request, pk: int) -> Response:
        """Requests, latency and refusals: by the minute, the hour or the day."""
        deployment, asked = self.get_object(), shapes.WhichPeriod(data=request.query_params)
        asked.is_valid(raise_exception=True)
        return self.shown(traffic_of(deployment, PERIODS[asked.validated_data["period"]]))


class Keeping(OfDeployment):
    serializer_class = shapes.KeepingSerializer

    def get(self, request: Request, pk: int) -> Response:
        """Whether a sample of requests is kept, and for how long."""
        return self.shown(self.get_object())

    def patch(self, request: Request, pk: int) -> Response:
        """Turning `keeps_requests` off deletes the kept requests and their labels."""
        deployment = self.get_object()
        now = {"keeps_requests": deployment.keeps_requests, "keep_days": deployment.keep_days}
        actions.set_keeping(deployment, **now | self.sent(self.serializer_class), by=self.user)
        return self.shown(deployment)


class Drift(OfDeployment):
    serializer_class = shapes.DriftReportSerializer

    @of_a_version
    def get(self, request: Request, pk: int) -> Response:
        """How the latest requests, and a sample of all that are kept, differ from dev."""
        return self.shown(check_drift(self.get_version()))


class SentLabels(OfDeployment):
    serializer_class = shapes.SentLabelsSerializer

    @of_a_version
    def get(self, request: Request, pk: int) -> Response:
        """The error on the predictions whose label an app chose to send, and their share."""
        return self.shown(scoring.score_sent(self.get_version()))


class Samples(OfDeployment):
    serializer_class = shapes.LiveSamplesSerializer

    @of_a_version
    def get(self, request: Request, pk: int) -> Response:
        """The samples drawn for labelling, newest first, each with its live error."""
        return self.shown({"results": scoring.scored_draws(self.get_version()), "next": None})

    @of_a_version
    @extend_schema(request=None, responses={201: shapes.LiveSampleSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Draw a random sample of the traffic since the last one that has labels."""
        scored = scoring.score_draw(actions.draw_sample(self.get_version(), by=self.user))
        return Response(shapes.LiveSampleSerializer(scored).data, 201)


class NewData(OfDeployment):
    serializer_class = DatasetSerializer

    @of_a_version
    @extend_schema(request=None, responses={201: DatasetSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add the labelled samples to the data. Once read, it gets a dev and test from them."""
        dataset = adding.add_to_data(self.get_version(), by=self.user)
        dataset.refresh_from_db()
        return self.shown(dataset, 201)


class OfSample(TeamRoute):
    queryset = Draw.objects.all()


class Sample(OfSample):
    serializer_class = shapes.LiveSampleSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A sample and its live error."""
        return self.shown(scoring.score_draw(self.get_object()))


class SampleRows(OfSample):
    serializer_class = shapes.LiveRowSerializer

    @extend_schema(responses=shapes.LiveRowSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The rows still to label. Take them in this order, or the sample is no longer random."""
        waiting = actions.rows_of(self.get_object()).filter(label=None)
        ids: Any = actions.in_turn(list(waiting.values_list("id", flat=True)), self.user)
        page: Any = self.paginate_queryset(ids)
        found = KeptRow.objects.in_bulk(page)
        rows = [found[it] for it in page if it in found]
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)


class SampleRow(OfSample):
    serializer_class = shapes.LiveLabelSerializer

    def put(self, request: Request, pk: int, row_id: int) -> Response:
        """Give a row its true label."""
        row = get_object_or_404(actions.rows_of(self.get_object()), pk=row_id)
        actions.label_row(row, self.sent(self.serializer_class)["label"], by=self.user)
        return Response({"label": row.truth})


class LiveError(VisibleRoute):
    queryset = Run.objects.all()
    serializer_class = shapes.LiveRungSerializer

    def get(self, request: Request, pk: int) -> Response:
        """The live rung of a run's ladder, and its fourth stage as the run's page shows it."""
        run = self.get_object()
        use = in_use(run, final_test(run), self.user) or {"live": None, "stage": None}
        return Response(self.get_serializer(use).data)


urlpatterns = [
    path("deployments/<int:pk>/traffic/", Traffic.as_view()),
    path("deployments/<int:pk>/keeping/", Keeping.as_view()),
    path("deployments/<int:pk>/drift/", Drift.as_view()),
    path("deployments/<int:pk>/sent-labels/", SentLabels.as_view()),
    path("deployments/<int:pk>/samples/", Samples.as_view()),
    path("deployments/<int:pk>/datasets/", NewData.as_view()),
    path("samples/<int:pk>/", Sample.as_view()),
    path("samples/<int:pk>/rows/", SampleRows.as_view()),
    path("samples/<int:pk>/rows/<int:row_id>/", SampleRow.as_view()),
    path("runs/<int:pk>/live/", LiveError.as_view()),
]
