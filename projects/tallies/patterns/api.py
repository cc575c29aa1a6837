from typing import get_args

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.slices.browsing import Order, Selection, Show
from diagnostics.slices.condition import Condition
from projects.runs.models import Run
from projects.runs.rows import PredictedRows
from projects.runs.serializers import PredictionSerializer
from projects.tallies.patterns import actions
from projects.teams.routes import VisibleRoute
from projects.web.fields import Typed

_CONDITIONS = "A JSON list of `column`, `test` and `value`, as in a slice of the report."


class SelectionSerializer(serializers.Serializer[object]):
    show = serializers.ChoiceField(get_args(Show), required=False)
    order = serializers.ChoiceField(get_args(Order), required=False)
    actual = serializers.CharField(required=False)
    predicted = serializers.CharField(required=False)
    conditions = Typed(tuple[Condition, ...], required=False, help_text=_CONDITIONS)


class RuleSerializer(serializers.Serializer[object]):
    conditions = Typed(tuple[Condition, ...], help_text=_CONDITIONS)


class RuleCategorySerializer(serializers.Serializer[object]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    tally = serializers.IntegerField(source="tally_id")


class Examples(VisibleRoute):
    queryset = Run.objects.in_full()

    @extend_schema(parameters=[SelectionSerializer], responses=PredictionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Dev rows by confidence, by cell of the confusion matrix, or by filter."""
        run, asked = self.get_object(), SelectionSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        selected = actions.browse(run, Selection(**asked.validated_data))
        page = self.paginate_queryset(PredictedRows(run, selected.ids))
        return self.get_paginated_response(PredictionSerializer(page, many=True).data)


class RuleCategories(VisibleRoute):
    queryset = Run.objects.in_full()

    @extend_schema(request=RuleSerializer, responses={201: RuleCategorySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Makes a slice, or any filter, a category of the run's newest tally."""
        run = self.get_object()
        made = actions.make_category(run, **self.sent(RuleSerializer), by=self.user)
        return Response(RuleCategorySerializer(made).data, status=201)


urlpatterns = [
    path("runs/<int:pk>/examples/", Examples.as_view()),
    path("runs/<int:pk>/categories/", RuleCategories.as_view()),
]
