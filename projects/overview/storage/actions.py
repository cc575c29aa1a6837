from collections.abc import Callable
from dataclasses import dataclass

from django.http import Http404
from django.shortcuts import get_object_or_404

from projects.accounts.models import User
from projects.datasets.actions import delete_dataset
from projects.jobs.actions import discard
from projects.runs.deleting.actions import delete_pool, delete_run
from projects.teams import quota
from projects.teams.access import require
from projects.teams.models import Project

LARGEST = 100

_DELETE: dict[str, Callable[..., None]] = {
    "datasets": delete_dataset,
    "runs": delete_run,
    "pools": delete_pool,
}
_LOST_WITH = {
    "datasets": "Its splits go with it.",
    "runs": "Its model, predictions, analyses and label reviews go with it. Submissions stay.",
    "tallies": "Everyone's marks in it go with it. Submissions stay.",
    "embeddings": "They are computed again when a run needs them.",
    "inspections": "You can look inside the run again.",
    "batches": "Its predictions go with it.",
}


@dataclass(frozen=True)
class Share:
    kind: str
    title: str
    size: int


@dataclass(frozen=True)
class Thing:
    kind: str
    id: int
    name: str
    size: int
    group: str
    url: str
    warning: str


@dataclass(frozen=True)
class Storage:
    used: int
    limit: int | None
    kinds: list[Share]
    largest: list[Thing]


def storage_of(project: Project, only: str = "") -> Storage:
    """`only` names the one kind whose things are listed."""
    usage = quota.usage_of(project)
    things = [
        (quota.size_of(names), pk, kind)
        for kind, own in usage.files.items()
        for pk, names in own.items()
        if only in ("", kind.slug)
    ]
    things = sorted(things, key=lambda it: it[:2], reverse=True)[:LARGEST]
    rows = {
        kind: kind.rows_of(project)
        .select_related("run" if kind.slug == "inspections" else "project")
        .in_bulk([pk for _, pk, its in things if its == kind])
        for kind in {kind for *_, kind in things}
    }
    largest = [
        Thing(
            kind.slug,
            pk,
            str(row),
            size,
            kind.title,
            row.get_absolute_url() if hasattr(row, "get_absolute_url") else "",
            _LOST_WITH.get(kind.slug, ""),
        )
        for size, pk, kind in things
        if (row := rows[kind].get(pk))
    ]
    shares = [Share(kind.slug, kind.title, size) for kind, size in usage.by_kind.items()]
    return Storage(usage.used, quota.allowance(), shares, largest)


def free(project: Project, slug: str, pk: int, *, by: User) -> str:
    """Deletes one thing, and gives its name."""
    require(by, project, "edit")
    if (kind := next((it for it in quota.KINDS if it.slug == slug), None)) is None:
        raise Http404
    thing = get_object_or_404(kind.rows_of(project), pk=pk)
    name = str(thing)
    _DELETE.get(slug, discard)(thing, by=by)
    return name
