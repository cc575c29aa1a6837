import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from diagnostics.errors import Refused
from diagnostics.split import SplitPlan
from diagnostics.truth import describe_target
from projects.accounts.models import User
from projects.datasets.models import Dataset, Split
from projects.datasets.sharing import require_no_open_task, require_own
from projects.files import store
from projects.jobs.actions import enqueue
from projects.teams.access import require
from projects.teams.models import Project


def upload_dataset(project: Project, file: UploadedFile, *, by: User) -> Dataset:
    require(by, project, "edit")
    require_no_open_task(project)
    name, stored = str(file.name), store.keep_upload(file)
    with transaction.atomic():
        dataset = project.datasets.create(number=Dataset.next_number(project), name=name, by=by)
        dataset.uploads.create(name=name, file=stored)
        enqueue("projects.datasets.tasks.read", dataset, project=project, by=by)
    return dataset


def require_read(dataset: Dataset) -> None:
    if not dataset.done:
        why = dataset.error or f"its reading is {dataset.status}."
        raise Refused(f"“{dataset}” cannot be used: {why}", field="dataset")


def split_dataset(dataset: Dataset, plan: SplitPlan, *, by: User) -> Split:
    project = dataset.project
    require(by, project, "edit")
    require_own(dataset)
    require_read(dataset)
    if project.goal is None:
        raise Refused("Set the goal first: a split depends on what is predicted.", field="goal")
    wanted = project.goal.value.target
    table = dataset.load()
    # Described afresh, because this version of the data may have other classes.
    target = describe_target(table, wanted.column, "multiclass" if wanted.classes else "regression")
    named = {"split_column": plan.split_column, "group": plan.group, "time": plan.time}
    for field, name in (named | {"source": plan.source and plan.source[0]}).items():
        if name is not None:
            table.column(name, field=field)
    with transaction.atomic():
        split = dataset.splits.create(
            project=project,
            number=Split.next_number(project),
            stored_target=msgspec.to_builtins(target),
            stored_plan=msgspec.to_builtins(plan),
            by=by,
        )
        enqueue("projects.datasets.tasks.split", split, project=project, by=by)
    return split
