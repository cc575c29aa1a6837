"""Making, revising and deleting datasets. Every revision is a new version, read from the files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Max, Prefetch, ProtectedError, RestrictedError

from diagnostics.errors import Refused
from diagnostics.reading import ColumnOptions, ReadOptions
from diagnostics.reading.sheet import column_names
from projects.accounts.models import User
from projects.datasets.models import Dataset, LabelFix, Upload
from projects.datasets.sharing import require_no_open_task, require_own
from projects.datasets.uploading import File, upload_once
from projects.jobs.actions import enqueue
from projects.jobs.models import RETRIABLE, Job
from projects.teams import quota
from projects.teams.access import require
from projects.teams.models import Project

_AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class Sent:
    """A file, with where its rows come from and which part they are for, if the team says."""

    file: File
    source: str = ""
    part: str = ""
    options: ReadOptions = _AUTOMATIC

    def kept_as(self, name: str) -> Upload:
        upload = Upload(name=str(self.file.name), file=name, source=self.source, part=self.part)
        upload.options = self.options
        return upload


def upload_dataset(project: Project, *files: Sent, key: str = "", by: User) -> Dataset:
    """A second upload under the same key gives the first again."""
    require(by, project, "edit")
    require_no_open_task(project)

    def make(*kept: str) -> Dataset:
        uploads = [sent.kept_as(name) for sent, name in zip(files, kept, strict=True)]
        dataset = Dataset(project=project, name=uploads[0].name, key=key, by=by)
        return _start_reading(dataset, uploads)

    same = project.datasets.filter(key=key)
    return upload_once(project, *(sent.file for sent in files), key=key, same=same, make=make)


def add_upload(dataset: Dataset, sent: Sent, *, earlier_source: str = "", by: User) -> Dataset:
    """`earlier_source` tags the uploads that have no source yet."""
    uploads = _uploads_to_revise(dataset, by)
    for upload in uploads:
        upload.source = upload.source or earlier_source
    # Choices about columns are choices about the dataset, so they hold for the new rows too.
    options = ReadOptions(columns=uploads[0].options.columns).updated(sent.options)
    [kept] = quota.keep_uploads(dataset.project, sent.file)
    added = replace(sent, options=options).kept_as(kept)
    return _revise(dataset, [*uploads, added], f"Added {added.name}.", by)


@transaction.atomic
def reread(dataset: Dataset, place: int, sent: Upload, *, by: User) -> Dataset:
    """Reads the upload at `place` again, with the options and tags of `sent`."""
    uploads = _uploads_to_revise(dataset, by)
    was, had_names = uploads[place].reading, uploads[place].options.names
    uploads[place] = sent
    renamed = {}
    if place == 0 and sent.options.names and sent.options.names != had_names:
        renamed = _follow_renaming(uploads, dataset, sent.options.names)
    if was and any(
        chosen not in (None, decided)
        for chosen, decided in (
            (sent.options.sheet, was.decided.sheet),
            (sent.options.member, was.decided.member),
        )
    ):
        # Another sheet is other rows, which must not inherit these rows' ids and parts.
        name = f"{sent.name} ({sent.options.sheet or sent.options.member})"[:255]
        return _start_reading(Dataset(project=dataset.project, name=name, by=by), uploads)
    version = _revise(dataset, uploads, f"Changed how {sent.name} is read.", by)
    for fixed in set(dataset.fixes.values_list("column", flat=True)) & renamed.keys():
        version.fixes.filter(column=fixed).update(column=renamed[fixed])
    return version


def _follow_renaming(
    uploads: list[Upload], dataset: Dataset, names: Sequence[str]
) -> dict[str, str]:
    """Choices about a column are kept under its name, so they have to move with it."""
    new = dict(zip((it.name for it in dataset.columns), column_names(names, []), strict=False))
    for upload in uploads:
        columns = [replace(it, name=new.get(it.name, it.name)) for it in upload.options.columns]
        upload.options = replace(upload.options, columns=tuple(columns))
    return new


def change_columns(
    dataset: Dataset, columns: Sequence[ColumnOptions], *, change: str, by: User
) -> Dataset:
    uploads = _uploads_to_revise(dataset, by)
    for upload in uploads:
        upload.options = upload.options.updated(ReadOptions(columns=tuple(columns)))
    return _revise(dataset, uploads, change, by)


def set_column(dataset: Dataset, column: ColumnOptions, *, by: User) -> Dataset:
    """Unlike `change_columns`, what `column` leaves unset goes back to automatic."""
    uploads = _uploads_to_revise(dataset, by)
    for upload in uploads:
        others = [each for each in upload.options.columns if each.name != column.name]
        upload.options = replace(upload.options, columns=(*others, column))
    return _revise(dataset, uploads, f"Changed how “{column.name}” is read.", by)


def answer_questions(dataset: Dataset, answers: Mapping[int, int], *, by: User) -> Dataset:
    """`answers` maps a question's place to the place of the chosen answer."""
    uploads, said = _uploads_to_revise(dataset, by), []
    for at, chosen in answers.items():
        if at >= len(dataset.questions) or chosen >= len(dataset.questions[at].answers):
            raise Refused("There is no such question or answer.", field="answers")
        question = dataset.questions[at]
        answer = question.answers[chosen]
        said.append(f"“{question.column}”: {answer.text.rstrip('.')}.")
        for place in question.uploads:
            uploads[place].options = uploads[place].options.updated(answer.change)
    if not said:
        raise Refused("Choose an answer first.", field="answers")
    return _revise(dataset, uploads, " ".join(said), by)


def revise_labels(dataset: Dataset, fixes: Sequence[LabelFix], change: str, by: User) -> Dataset:
    return _revise(dataset, _uploads_to_revise(dataset, by), change, by, fixes)


@transaction.atomic
def delete_dataset(dataset: Dataset, *, by: User) -> None:
    """Deletes one version and its splits. The collector frees the files later."""
    require(by, dataset.project, "edit")
    require_own(dataset)
    dataset.project.lock()
    jobs = [dataset.job_id, *dataset.splits.values_list("job", flat=True)]
    dataset.children.update(parent=dataset.parent)
    try:
        for split in dataset.splits.all():
            split.runs.spare().delete()
        dataset.splits.all().delete()
        dataset.delete()
    except (ProtectedError, RestrictedError) as error:
        raise Refused(f"“{dataset}” cannot be deleted, because runs were made on it.") from error
    Job.objects.filter(pk__in=filter(None, jobs)).delete()


def require_read(dataset: Dataset) -> None:
    if not dataset.done:
        why = dataset.error or f"its reading is {dataset.status}."
        raise Refused(f"“{dataset}” cannot be used: {why}", field="dataset")


def _uploads_to_revise(dataset: Dataset, by: User) -> list[Upload]:
    require(by, dataset.project, "edit")
    require_own(dataset)
    require_no_open_task(dataset.project)
    return list(Upload.objects.filter(dataset=dataset))


def require_free_places(dataset: Dataset, uploads: Sequence[Upload]) -> None:
    """A row's id depends on its upload's place, so versions may not have different files there."""
    versions = dataset.project.datasets.filter(lineage=dataset.lineage)
    standing = versions.exclude(job__status__in=RETRIABLE).only("name", "version", "project")
    files = Prefetch("uploads", Upload.objects.only("dataset", "file"))
    for other in standing.prefetch_related(files):
        if any(a.file != b.file for a, b in zip(uploads, other.uploads.all(), strict=False)):
            raise Refused(f"“{other}” already has more files. Add this one to that version.")


@transaction.atomic
def _revise(
    parent: Dataset, uploads: list[Upload], change: str, by: User, fixes: Sequence[LabelFix] = ()
) -> Dataset:
    parent.project.lock()
    require_free_places(parent, uploads)
    versions = parent.project.datasets.filter(lineage=parent.lineage)
    child = Dataset(
        project=parent.project,
        name=parent.name,
        parent=parent,
        lineage=parent.lineage,
        version=versions.aggregate(last=Max("version"))["last"] + 1,
        change=change,
        by=by,
    )
    _start_reading(child, uploads)
    fixes = [*parent.fixes.all(), *fixes]
    for fix in fixes:
        fix.pk, fix.dataset, fix.version = None, child, fix.version or child.version
    LabelFix.objects.bulk_create(fixes, batch_size=500)
    return child


@transaction.atomic
def _start_reading(dataset: Dataset, uploads: list[Upload]) -> Dataset:
    dataset.number = Dataset.next_number(dataset.project)
    dataset.save()
    for upload in uploads:
        upload.pk, upload.dataset, upload.stored_reading = None, dataset, None
    Upload.objects.bulk_create(uploads)
    enqueue("projects.datasets.tasks.read", dataset, project=dataset.project, by=dataset.by)
    return dataset
