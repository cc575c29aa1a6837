from contextlib import ExitStack

import msgspec

from diagnostics.experiment import study_split
from diagnostics.profiles import profile_table
from diagnostics.progress import between
from diagnostics.reading import Upload, read_files
from diagnostics.splitting import make_split
from diagnostics.table import Table
from projects.datasets.actions import require_free_places
from projects.datasets.fixing import with_fixes
from projects.datasets.models import Dataset, Split
from projects.datasets.seal import seal_on
from projects.datasets.splitting import adds_live_traffic, carry_split_forward
from projects.files import store
from projects.jobs.actions import enqueue
from projects.jobs.work import Work


def keep_table(dataset: Dataset, table: Table) -> None:
    """Stores the file. The caller saves the row."""
    dataset.table_file = store.keep(table.save, ".parquet")
    dataset.rows = len(table.frame)
    dataset.stored_columns = msgspec.to_builtins(table.columns)
    dataset.stored_profiles = msgspec.to_builtins(profile_table(table))


def read(dataset_id: int, work: Work) -> None:
    dataset = Dataset.objects.get(pk=dataset_id)
    uploads = list(dataset.uploads.all())
    # While it lay failed or cancelled, another version may have taken its files' places.
    require_free_places(dataset, uploads)
    with ExitStack() as opened:
        paths = [opened.enter_context(store.local_path(upload.file)) for upload in uploads]
        files = [
            Upload(path, upload.name, upload.options, upload.source or None, upload.part or None)
            for path, upload in zip(paths, uploads, strict=True)
        ]
        reading = read_files(files, progress=between(work.progress, 0, 0.9))
    reading = with_fixes(dataset, reading)
    work.progress(0.9, "Saving the table")
    keep_table(dataset, reading.table)
    dataset.stored_questions = msgspec.to_builtins(reading.questions)
    dataset.notes = list(reading.notes)
    dataset.source_column = reading.source_column or ""
    dataset.part_column = reading.part_column or ""
    with work.committing():
        dataset.project.lock()
        # The version before it may have been deleted meanwhile.
        dataset.refresh_from_db(fields=["parent", "by"])
        dataset.save()
        for upload, file in zip(uploads, reading.files, strict=True):
            upload.stored_reading = msgspec.to_builtins(file)
            upload.save()
        # With a question open, the columns are not yet what the team will train on.
        relabelled = dataset.fixes.filter(version=dataset.version).exists()
        if not reading.questions or relabelled or adds_live_traffic(dataset):
            carry_split_forward(dataset)


def split(split_id: int, work: Work) -> None:
    split = Split.objects.select_related("dataset", "earlier").get(pk=split_id)
    work.progress(0, "Splitting the rows")
    table = split.dataset.load()
    parts = make_split(
        table,
        split.target,
        split.plan,
        earlier=split.earlier.load() if split.earlier and split.earlier.parts_file else None,
        sealed=None if split.releases_seal else seal_on(split.dataset).ids,
    )
    studied = study_split(table, split.target, parts, progress=between(work.progress, 0.1, 1))
    split.parts_file = store.keep(parts.save, ".split")
    split.baselines_file = store.keep(studied.baselines.save, ".baselines")
    split.stored_sizes = parts.sizes
    split.stored_findings = msgspec.to_builtins(studied.findings)
    split.notes = list(parts.notes)
    with work.committing():
        split.project.lock()
        split.refresh_from_db(fields=["earlier", "by", "left_out"])
        split.save()
        if split.project.runs.exists():
            enqueue(
                "projects.runs.tasks.carry_over", split.project, project=split.project, by=split.by
            )
