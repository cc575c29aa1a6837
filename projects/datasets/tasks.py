import msgspec

from diagnostics.experiment import study_split
from diagnostics.progress import between
from diagnostics.reading import read_file
from diagnostics.splitting import make_split
from projects.datasets.models import Dataset, Split
from projects.datasets.seal import seal_on
from projects.files import store
from projects.jobs.work import Work


def read(dataset_id: int, work: Work) -> None:
    dataset = Dataset.objects.get(pk=dataset_id)
    upload = dataset.uploads.get()
    with store.local_path(upload.file) as path:
        reading = read_file(path, name=upload.name, progress=work.progress)
    dataset.table_file = store.keep(reading.table.save, ".parquet")
    dataset.rows = len(reading.table.frame)
    dataset.stored_columns = msgspec.to_builtins(reading.table.columns)
    dataset.notes = list(reading.notes)
    with work.committing():
        dataset.save()


def split(split_id: int, work: Work) -> None:
    split = Split.objects.select_related("dataset").get(pk=split_id)
    work.progress(0, "Splitting the rows")
    table = split.dataset.load()
    parts = make_split(table, split.target, split.plan, sealed=seal_on(split.dataset).ids)
    studied = study_split(table, split.target, parts, progress=between(work.progress, 0.1, 1))
    split.parts_file = store.keep(parts.save, ".split")
    split.baselines_file = store.keep(studied.baselines.save, ".baselines")
    split.stored_sizes = parts.sizes
    split.stored_findings = msgspec.to_builtins(studied.findings)
    split.notes = list(parts.notes)
    with work.committing():
        split.save()
