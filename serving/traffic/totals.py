"""The figures for Prometheus. They come from the database, where all workers' counts meet."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from django.db.models import Count as Counted
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from projects.jobs.models import ACTIVE, Job
from serving.traffic.models import Count
from serving.traffic.recording.counting import BANDS
from serving.traffic.recording.writing import ALL_TIME


class Totals(Collector):
    def collect(self) -> Iterator[Metric]:
        by_status: dict[tuple[str, str], int] = defaultdict(int)
        answered = defaultdict(list)
        for count in Count.objects.filter(span=ALL_TIME):
            deployment = str(count.deployment_id or "none")
            by_status[deployment, str(count.status)] += count.requests
            if count.status == 200:
                answered[deployment].append(count)

        requests = CounterMetricFamily(
            "mlrounds_requests", "Requests to /predict.", labels=["deployment", "status"]
        )
        for labels, total in by_status.items():
            requests.add_metric(labels, total)
        rows = CounterMetricFamily("mlrounds_predictions", "Rows predicted.", labels=["deployment"])
        seconds = HistogramMetricFamily(
            "mlrounds_answer_seconds", "Time to answer, without queueing.", labels=["deployment"]
        )
        for deployment, counts in answered.items():
            rows.add_metric([deployment], sum(count.predictions for count in counts))
            bands = [0] * (len(BANDS) + 1)
            for count in counts:
                bands[count.band] += count.requests
            buckets = list(zip([*map(str, BANDS), "+Inf"], accumulate(bands), strict=True))
            seconds.add_metric([deployment], buckets, sum(count.seconds for count in counts))

        jobs = GaugeMetricFamily("mlrounds_jobs", "Background jobs.", labels=["status"])
        active = Job.objects.filter(status__in=ACTIVE).order_by().values_list("status")
        found = dict(active.annotate(Counted("id")))
        for status in ACTIVE:
            jobs.add_metric([str(status)], found.get(status, 0))
        yield from (requests, rows, seconds, jobs)
