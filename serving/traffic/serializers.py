from typing import Any

from rest_framework import serializers

from diagnostics import limits
from diagnostics.report import Stage
from projects.web.fields import Typed
from serving.models import Deployment
from serving.traffic.counts import PERIODS
from serving.traffic.models import KeptRow

Plain = serializers.Serializer[Any]


class WhichVersion(Plain):
    version = serializers.IntegerField(
        required=False, help_text="By default, the one that answers."
    )


class WhichPeriod(Plain):
    period = serializers.ChoiceField(list(PERIODS), default="day")


class KeepingSerializer(serializers.ModelSerializer[Deployment]):
    keep_days = serializers.IntegerField(min_value=1, max_value=limits.LIVE_DAYS, required=False)

    class Meta:
        model = Deployment
        fields = ["keeps_requests", "keep_days"]


class TrafficSliceSerializer(Plain):
    start = serializers.IntegerField(help_text="In Unix seconds.")
    answered = serializers.IntegerField()
    predictions = serializers.IntegerField()
    refused = serializers.DictField(child=serializers.IntegerField(), help_text="By HTTP status.")
    median_ms = serializers.FloatField(allow_null=True, help_text="The upper end of its band.")
    p99_ms = serializers.FloatField(allow_null=True)


class TrafficSerializer(Plain):
    total = TrafficSliceSerializer()
    slices = TrafficSliceSerializer(many=True)


class DriftSerializer(Plain):
    column = serializers.CharField()
    kind = serializers.CharField(help_text="input, missing, unseen or prediction.")
    what = serializers.CharField(help_text="The rows that `dev` and `live` are shares of.")
    dev = serializers.FloatField()
    live = serializers.FloatField()
    examples = serializers.ListField(child=serializers.CharField())


class DriftWindowSerializer(Plain):
    rows = serializers.IntegerField()
    drifts = DriftSerializer(many=True)


class DriftReportSerializer(Plain):
    status = serializers.CharField(help_text="drifted, steady or too-few.")
    recent = DriftWindowSerializer()
    overall = DriftWindowSerializer()
    small_dev = serializers.IntegerField(
        allow_null=True, help_text="Dev's rows or groups, if so few that only large shifts show."
    )


class LiveErrorSerializer(Plain):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    n = serializers.IntegerField()


class LiveSampleSerializer(Plain):
    id = serializers.IntegerField(source="draw.pk")
    number = serializers.IntegerField(source="draw.number")
    version = serializers.IntegerField(source="draw.version.number")
    since = serializers.DateTimeField(source="draw.since")
    until = serializers.DateTimeField(source="draw.created")
    metric = serializers.CharField(source="metric.title")
    error = LiveErrorSerializer(allow_null=True)
    labelled = serializers.IntegerField()
    unsure = serializers.IntegerField()
    left = serializers.IntegerField()


class LiveSamplesSerializer(Plain):
    results = LiveSampleSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class LiveRungSerializer(Plain):
    live = LiveSampleSerializer(allow_null=True, help_text="Null until ten rows are labelled.")
    stage = Typed(Stage, allow_null=True, help_text="Takes the place of the report's fourth.")


class SentLabelsSerializer(Plain):
    metric = serializers.CharField(source="metric.title")
    error = LiveErrorSerializer(allow_null=True)
    labelled = serializers.IntegerField()
    predictions = serializers.IntegerField()
    coverage = serializers.FloatField()


class LiveRowSerializer(serializers.ModelSerializer[KeptRow]):
    at = serializers.DateTimeField(source="moment", read_only=True)
    inputs = serializers.DictField(source="cells", read_only=True)

    class Meta:
        model = KeptRow
        fields = ["id", "at", "answer_id", "place", "inputs"]
        read_only_fields = fields


class LiveLabelSerializer(Plain):
    label = serializers.JSONField(allow_null=True, help_text="null if you cannot tell.")  # type: ignore[assignment]
