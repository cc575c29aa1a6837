"""From a parcel to a run. Nothing is saved unless all of it can be."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from zipfile import is_zipfile

import msgspec
import numpy as np

from diagnostics import limits, packing
from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.predictions import Outputs
from diagnostics.private.media import is_media, match_media
from diagnostics.private.register import ID, Register
from diagnostics.private.results import Results, read_results
from diagnostics.progress import Progress, between
from diagnostics.reading.archives import Archive
from diagnostics.split import PARTS
from diagnostics.tallying.examples.describing import SHOWN_CHARACTERS, cut
from projects.datasets.sharing import require_no_open_task
from projects.files import store
from projects.jobs.work import Work
from projects.runs.models import Run
from projects.runs.outside.details import MEMBER
from projects.runs.private.actions import PrivateDetails
from projects.runs.private.models import FORMAT, TEXTS, Parcel
from projects.runs.private.placing import Place, usual_kind
from projects.runs.scoring import adopt, score

Attached = tuple[Archive, list[str]]


def unpack(parcel_id: int, work: Work) -> None:
    parcel = Parcel.objects.select_related("project", "by").get(pk=parcel_id)
    project, details = parcel.project, msgspec.convert(parcel.stored_details, PrivateDetails)
    with _opened(parcel) as (path, name, attached):
        kind = details.task or usual_kind(project, details)
        results = read_results(path, name, kind, between(work.progress, 0, 0.3))
        place = Place.for_results(parcel, results, details)
        register, split = place.register, place.split
        outputs = register.outputs_of(results)
        outputs = replace(outputs, losses=tuple(it for it in details.losses if it is not None))
        if attached:
            reading = between(work.progress, 0.3, 0.8)
            outputs = _keep_media(parcel, attached, register, outputs, reading)
        elif split.pk and results.kind != "loss":
            # Beside a label a thumbnail is the input. Beside a loss it may be the run's output.
            shown = project.parcels.filter(run__split=split).exclude(media_file="")
            parcel.media_file = shown.values_list("media_file", flat=True).first() or ""
    if texts := _texts(results, register):
        parcel.texts_file = store.keep(lambda it: packing.save(it, TEXTS, FORMAT, texts), ".texts")
    work.progress(0.8, "Diagnosing")
    place.keep_files()
    run = Run(
        project=project,
        split=split,
        stored_recipe=msgspec.to_builtins(replace(details.recipe([]), drop=())),
        hypothesis=details.hypothesis,
        parent=project.runs.filter(pk=details.parent_run).first() if details.parent_run else None,
        outputs_file=store.keep(outputs.save, ".outputs"),
        by=parcel.by,
    )
    evaluation = score(run, place.goal, register.table, outputs)
    with work.committing():
        run.number = Run.next_number(project)
        require_no_open_task(project)
        run.goal = evaluation.goal = place.save()
        run.save()
        adopt(evaluation)
        parcel.run, parcel.file, parcel.files = run, "", ""
        parcel.save()


@contextmanager
def _opened(parcel: Parcel) -> Iterator[tuple[Path, str, Attached | None]]:
    """The table's path and name, and the images and sounds, in its own zip or in another."""
    with ExitStack() as opened:

        def archive_at(path: Path) -> Archive:
            return Archive(opened.enter_context(path.open("rb")))

        path, name = opened.enter_context(store.local_path(parcel.file)), parcel.name
        attached: Attached | None = None
        if is_zipfile(path) and not (bundle := archive_at(path)).is_workbook:
            media = [it for it in bundle.names if is_media(it)]
            if media or MEMBER in bundle.names:
                name = _table_in(bundle)
                path = Path(opened.enter_context(tempfile.TemporaryDirectory()), "table")
                path.write_bytes(bundle.read(name))
                attached = (bundle, media) if media else None
        if parcel.files:
            other = opened.enter_context(store.local_path(parcel.files))
            if attached or not is_zipfile(other):
                raise Refused("Send the images and sounds in one zip, each named by its id.")
            archive = archive_at(other)
            attached = archive, archive.names
        yield path, name, attached


def _table_in(bundle: Archive) -> str:
    tables = [it for it in bundle.names if not is_media(it) and it != MEMBER]
    if len(tables) != 1:
        has = quoted(*tables) if tables else "none"
        raise Refused(f"Beside its images and sounds the zip needs one table, and it has {has}.")
    if bundle.size(tables[0]) > limits.TABLE_BYTES:
        raise Refused(f"The table is over the limit of {limits.TABLE_BYTES // limits.MB} MB.")
    return tables[0]


def _keep_media(
    parcel: Parcel, attached: Attached, register: Register, outputs: Outputs, progress: Progress
) -> Outputs:
    rows = np.concatenate([register.split.ids_in(part) for part in ("dev", "train_dev")])
    named = dict(zip(register.table.frame[ID].iloc[rows], rows.tolist(), strict=True))
    matched = match_media(*attached, named)
    parcel.media_file = store.keep(lambda file: matched.save(file, progress), ".media")
    return replace(outputs, notes=(*outputs.notes, *matched.notes))


def _texts(results: Results, register: Register) -> dict[int, str]:
    """Those of the largest model. A test row's would say how it did there."""
    if "output" not in results.roles:
        return {}
    texts, sizes = results.table.labels(results.roles["output"]), np.nan_to_num(results.sizes)
    kept = (
        texts.notna().to_numpy() & (sizes == sizes.max()) & (results.parts != PARTS.index("test"))
    )
    shown = (cut(text, SHOWN_CHARACTERS) for text in texts[kept])
    return dict(zip(register.rows_named(results.names[kept]).tolist(), shown, strict=True))
