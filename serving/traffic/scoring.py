"""Live error: from the team's random samples, and apart from that, from what apps sent."""

from dataclasses import dataclass, replace

from django.db.models import Count as Counted
from django.db.models import Sum

from diagnostics import limits
from diagnostics.drift.watching import live_error
from diagnostics.estimate import PartError
from diagnostics.goal import Metric
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from serving.models import Version
from serving.traffic.actions import rows_of
from serving.traffic.models import Count, Draw, SentLabel, read_label, read_said
from serving.traffic.recording.pocket import HOUR
from serving.traffic.recording.writing import oldest_kept

# With fewer, the interval is too wide to be worth a rung.
FEWEST_LABELS = 10


@dataclass(frozen=True)
class Scored:
    draw: Draw
    metric: Metric
    error: PartError | None
    labelled: int
    unsure: int
    left: int


@dataclass(frozen=True)
class Sent:
    metric: Metric
    error: PartError | None
    labelled: int
    predictions: int

    @property
    def coverage(self) -> float:
        return self.labelled / self.predictions if self.predictions else 0.0


def score_draw(draw: Draw) -> Scored:
    run, rows = draw.version.run, rows_of(draw)
    metric = evaluation_of(run).goal.value.metric
    needs_inputs = bool(metric.weight or metric.group)
    seen = list(rows.exclude(label=None).only("said", "label", *["inputs"] * needs_inputs))
    known = [(row, row.truth) for row in seen if row.truth is not None]
    weights = groups = None
    if known and needs_inputs:
        cells = [row.cells for row, _ in known]
        if {metric.weight, metric.group} - {None} <= set(cells[0]):
            weights = [it[metric.weight] for it in cells] if metric.weight else None
            groups = [it[metric.group] for it in cells] if metric.group else None
        else:
            metric = _plain(metric)
    said, labels = [read_said(row.said) for row, _ in known], [label for _, label in known]
    error = live_error(run.split.target, metric, said, labels, weights, groups)  # type: ignore[arg-type]
    left = rows.filter(label=None).count()
    return Scored(draw, metric, error, len(known), len(seen) - len(known), left)


def scored_draws(version: Version) -> list[Scored]:
    """Newest first."""
    scored = map(score_draw, version.draws.filter(number__gt=0)[:20])
    return [it for it in scored if it.labelled or it.unsure or it.left]


def rung_of(run: Run) -> Scored | None:
    """The newest sample with enough labels, if it is scored as the run's other errors are."""
    draws = Draw.objects.filter(version__run=run, rows__label__isnull=False).exclude(number=0)
    enough = draws.annotate(labels=Counted("rows")).filter(labels__gte=FEWEST_LABELS)
    for draw in enough.select_related("version__deployment").order_by("-id"):
        draw.version.run = run
        scored = score_draw(draw)
        same = scored.metric == evaluation_of(run).goal.value.metric
        if same and scored.error and scored.labelled >= FEWEST_LABELS:
            return scored
    return None


def score_sent(version: Version) -> Sent:
    deployment, run = version.deployment, version.run
    since = oldest_kept(deployment.keep_days)
    labels = SentLabel.objects.filter(deployment=deployment, at__gte=since)
    if labels.count() >= limits.LIVE_SENT_LABELS:
        # Older ones were dropped, so their predictions must not count as uncovered.
        since = int(labels.earliest("at").at) // HOUR * HOUR
    pairs = list(labels.filter(version=version).exclude(said=None).values_list("said", "label"))
    metric = _plain(evaluation_of(run).goal.value.metric)
    said, truths = [read_said(it or "") for it, _ in pairs], [read_label(it) for _, it in pairs]
    answered = Count.objects.filter(
        deployment_id=deployment.pk, version=version.number, span=HOUR, start__gte=since
    )
    predictions = answered.aggregate(all=Sum("predictions", default=0))["all"]
    error = live_error(run.split.target, metric, said, truths)  # type: ignore[arg-type]
    return Sent(metric, error, len(pairs), max(predictions, len(pairs)))


def _plain(metric: Metric) -> Metric:
    """For rows that lack the columns which it weighs or groups by."""
    return replace(metric, weight=None, group=None, over="mean")
