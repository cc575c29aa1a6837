"""A split as one file to train on elsewhere."""

import tempfile
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from django.http import FileResponse, HttpRequest
from django.urls import reverse

from diagnostics.errors import Refused
from diagnostics.outside.matching import inputs_of
from diagnostics.target import Target
from projects.datasets import downloads
from projects.datasets.models import Split
from projects.datasets.sharing import require_held_here

METADATA_KEY = b"mlrounds.split"


@dataclass(frozen=True)
class About:
    """Travels inside the Parquet file, so that the client needs nothing else."""

    split: int
    target: Target
    inputs: tuple[str, ...]
    upload_url: str
    format: int = 1


def download(request: HttpRequest, split: Split, format: downloads.Format) -> FileResponse:
    require_held_here(split.dataset)
    if not split.done:
        raise Refused(f"{split} cannot be downloaded: it is {split.status}.", field="split")
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    if format == "csv":
        downloads.write_rows(split.dataset, split, format, file)
    else:
        rows = pa.Table.from_pandas(downloads.as_frame(split.dataset, split), preserve_index=False)
        inputs = inputs_of(split.dataset.columns, split.target, split.plan, split.left_out)
        page = request.build_absolute_uri(reverse("runs:send", args=[split.pk]))
        about = msgspec.json.encode(About(split.pk, split.target, inputs, page))
        pq.write_table(rows.replace_schema_metadata({METADATA_KEY: about}), file)
    file.seek(0)
    name = f"split-{split.number}.{downloads.suffix_of(split.dataset, format)}"
    return FileResponse(file, as_attachment=True, filename=name)
