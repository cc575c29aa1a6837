"""Randomly sampled, labelled traffic becomes a version of the data, and its dev and test."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diagnostics.drift.files import as_upload
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.datasets.actions import Sent, add_upload, require_read
from projects.datasets.current import current_split
from projects.datasets.fixing import newest_version
from projects.datasets.models import Dataset
from projects.datasets.sharing import require_no_open_task, require_own
from projects.datasets.splitting import LIVE_SOURCE
from projects.teams.access import require
from serving.models import Version
from serving.traffic.actions import kept_rows
from serving.traffic.drift import watch_of
from serving.traffic.models import KeptRow

FEWEST_ROWS = 20
EARLIER_SOURCE = "original"


def addable_rows(version: Version) -> QuerySet[KeptRow]:
    return kept_rows(version).filter(label__isnull=False, dataset=None).exclude(label="null")


@transaction.atomic
def add_to_data(version: Version, *, by: User) -> Dataset:
    """The new version is read in the background, and then split."""
    project, run = version.project, version.run
    require(by, project, "edit")
    require_no_open_task(project)
    require_own(run.split.dataset)
    project.lock()
    dataset = newest_version(run.split.dataset)
    require_read(dataset)
    rows = list(addable_rows(version).order_by("id"))
    if len(rows) < FEWEST_ROWS:
        raise Refused(
            f"A dev and a test set need at least {FEWEST_ROWS} labelled rows that are not in the "
            f"data yet, and there are {len(rows)}. Label more of the sample."
        )
    reader = watch_of(run).reader
    # The reader adds these two itself, from the uploads' tags.
    tags = (dataset.source_column, dataset.part_column)
    columns = [column for column in dataset.columns if column.name not in tags]
    _require_fit(version, dataset, [column.name for column in reader.inputs])
    content, suffix = as_upload(
        columns,
        reader,
        [row.cells for row in rows],
        [row.truth for row in rows],  # type: ignore[misc]
        [f"{row.answer_id}-{row.place}" for row in rows],
    )
    file = SimpleUploadedFile(f"live-traffic-{timezone.localdate()}{suffix}", content)
    made = add_upload(dataset, Sent(file, LIVE_SOURCE), earlier_source=EARLIER_SOURCE, by=by)
    KeptRow.objects.filter(id__in=[row.pk for row in rows]).update(dataset=made)
    return made


def _require_fit(version: Version, dataset: Dataset, inputs: list[str]) -> None:
    """Refuses now what would otherwise leave a new version without its split."""
    target, split = version.run.split.target, current_split(version.project)
    goal = version.project.goal
    if not (goal and split and split.predicts(target) and split.dataset.lineage == dataset.lineage):
        raise Refused(
            f"The project has moved on to other data or another target than {version.run} had, "
            "so this traffic does not fit it."
        )
    have = {column.name for column in dataset.columns}
    if lost := [name for name in (*inputs, *target.columns) if name not in have]:
        raise Refused(f"“{dataset}” no longer has the column “{lost[0]}”, which this traffic has.")
    if absent := [name for name in goal.value.columns if name not in (*inputs, *target.columns)]:
        raise Refused(
            f"The goal is measured with “{absent[0]}”, which the model does not read, so live "
            "rows lack it and could not be scored. Change the goal first."
        )
