"""Who did what, read from the rows that the work left behind. Nothing is logged for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db.models import BigIntegerField, Count, F, Max, Q, QuerySet, TextField, Value
from django.db.models.expressions import Combinable, Expression
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, Left, NullIf, TruncDate
from django.template.defaultfilters import pluralize
from django.urls import reverse

from projects.teams.models import Project

DETAIL_LENGTH = 300

# When, the kind's place in KINDS, who, the id in its link, its number, its title, its detail.
Row = tuple[datetime, int, str | None, int, int, str, str]


@dataclass(frozen=True)
class Kind:
    """One kind of event. The fields after `page` name columns of `model`."""

    # By label, because `serving` is above this app.
    model: str
    # May hold {number}, {s} and {title}.
    # Where one model records several things, its `title` picks the wording.
    did: str | Mapping[str, str]
    # The name of the URL that it links to; `link` is the id in that URL.
    page: str
    link: str = "pk"
    number: str | None = None
    title: str | Expression | None = None
    detail: str | None = None
    project: str = "project"
    only: Q = field(default_factory=Q)


def _on_a_submission(model: str, did: str, *, detail: str, only: Q | None = None) -> Kind:
    return Kind(
        f"reviews.{model}",
        did,
        "reviews:work",
        link="submission__milestone",
        title="submission__milestone__title",
        detail=detail,
        project="submission__project",
        only=only or Q(),
    )


_MARKS = Kind(
    "tallies.Mark",
    "marked {number} example{s} in tally {title}",
    "tallies:detail",
    link="item__tally",
    title="item__tally__number",
    project="item__tally__project",
)

# In the order of the work, which also orders events of the same instant.
KINDS = (
    Kind("datasets.Dataset", "added {title}", "datasets:detail", title="name", only=Q(version=1)),
    Kind(
        "datasets.Dataset",
        "made version {number} of {title}",
        "datasets:detail",
        number="version",
        title="name",
        detail="change",
        only=Q(version__gt=1),
    ),
    Kind("teams.Goal", "set goal {number}", "runs:goal", "project", "number", detail="reason"),
    Kind(
        "datasets.Split", "made split {number}", "datasets:split", "pk", "number", detail="reason"
    ),
    Kind(
        "runs.Run",
        "started run {number}",
        "runs:detail",
        number="number",
        detail="hypothesis",
        only=Q(origin=None),
    ),
    Kind(
        "runs.Analysis",
        {
            "sweep": "swept a setting of run {number}",
            "ablation": "started an ablation of run {number}",
            "importance": "measured which columns run {number} leans on",
        },
        "runs:analysis",
        number="run__number",
        title=KT("stored_plan__kind"),
    ),
    Kind(
        "runs.Pipeline", "analysed the stages of {title}", "runs:pipelines", "project", title="name"
    ),
    Kind("tallies.Tally", "started tally {number}", "tallies:detail", number="number"),
    _MARKS,
    Kind(
        "tallies.Labelling",
        {
            "queue": "started a label review on run {number}",
            "test": "started a review of test labels on run {number}",
            "humans": "started a human-level study on run {number}",
        },
        "tallies:labelling",
        number="run__number",
        title="kind",
    ),
    Kind("teams.NextStep", "added a next step", "overview:project", "project", detail="text"),
    Kind("runs.TestLook", "looked at run {number} on test", "runs:detail", "run", "run__number"),
    Kind(
        "semester.LookGrant",
        "granted another look at test",
        "overview:project",
        "project",
        detail="reason",
    ),
    Kind("serving.Version", "deployed run {number}", "serving:detail", "deployment", "run__number"),
    Kind(
        "reviews.Submission",
        "submitted “{title}”, version {number}",
        "reviews:work",
        "milestone",
        "version",
        "milestone__title",
    ),
    _on_a_submission("Comment", "commented on “{title}”", detail="text"),
    _on_a_submission("Decision", "approved “{title}”", detail="message", only=Q(state="approved")),
    _on_a_submission(
        "Decision", "asked for changes to “{title}”", detail="message", only=Q(state="changes")
    ),
    Kind(
        "reviews.Extension",
        "changed the team's deadline for “{title}”",
        "reviews:work",
        "milestone",
        title="milestone__title",
    ),
    # Drafts are for staff, and a project's guests may not see marks: so only that it was released.
    Kind(
        "reviews.GradeChange",
        "released the grade for “{title}”",
        "reviews:work",
        "grade__milestone",
        title="grade__milestone__title",
        project="grade__project",
        only=Q(is_release=True),
    ),
)


@dataclass(frozen=True)
class Event:
    when: datetime
    who: str
    did: str
    detail: str
    link: str


def rows_of(project: Project) -> "QuerySet[Any, Row]":
    """Newest first, as one query that the database pages."""
    first, *rest = (_rows(project, place, kind) for place, kind in enumerate(KINDS))
    return first.union(*rest, all=True).order_by("-at", "-listed_as", "-target")


def events_of(project: Project, rows: Iterable[Row]) -> list[Event]:
    events = []
    for when, place, who, target, number, title, detail in rows:
        kind = KINDS[place]
        arguments = [project.pk, target] if kind.page == "reviews:work" else [target]
        wording = kind.did if isinstance(kind.did, str) else kind.did[title]
        did = wording.format(number=number, s=pluralize(number), title=title)
        events.append(
            Event(when, who or "Someone", did, detail, reverse(kind.page, args=arguments))
        )
    return events


def _rows(project: Project, place: int, kind: Kind) -> "QuerySet[Any, Row]":
    def text(column: str | Expression | None) -> Combinable:
        return Left(Cast(column or Value(""), TextField()), DETAIL_LENGTH)

    rows = apps.get_model(kind.model)._default_manager.filter(kind.only, **{kind.project: project})
    shown = {
        "listed_as": Value(place),
        "who": Coalesce(NullIf("by__name", Value("")), "by__email", output_field=TextField()),
        "target": Cast(kind.link, BigIntegerField()),
        "named": text(kind.title),
        "said": text(kind.detail),
    }
    if kind is _MARKS:
        # One line for each person, tally and day.
        grouped = rows.values("by", day=TruncDate("saved"), **shown)
        rows = grouped.annotate(at=Max("saved"), counted=Count("pk"))
    else:
        number = F(kind.number) if kind.number else Value(0)
        rows = rows.annotate(at=F("created"), counted=number, **shown)
    columns = ("at", "listed_as", "who", "target", "counted", "named", "said")
    listed: QuerySet[Any, Row] = rows.order_by().values_list(*columns)
    return listed
