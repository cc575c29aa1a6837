"""Images sent as files. Each becomes the cell that base64 in JSON would have been."""

import base64
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from django.core.exceptions import SuspiciousOperation, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from django.utils.datastructures import MultiValueDict

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.errors import Refused
from serving.predict import body


def read_rows(
    request: HttpRequest, data: bytes, inputs: Sequence[Column]
) -> Sequence[dict[str, Any]]:
    """The nth file of a column goes to the nth row. The field `rows` holds any other cells."""
    images = [column.name for column in inputs if column.type == "image"]
    if not images:
        raise Refused(f"This model takes no images, and so no form. {body.SHAPE}", field="rows")
    fields, files = _parse(request, data)
    if others := [name for name in fields if name != "rows"]:
        raise Refused(
            f"The form's “{others[0][:40]}” is text. Send each image as a file, which in curl is "
            f"-F {images[0]}=@photo.jpg, and any other cells as a JSON list in “rows”.",
            field="rows",
        )
    columns = dict(files.lists())
    if len(columns) == len(images) == 1:  # Whatever its field is called, it can mean only this.
        columns = dict(zip(images, columns.values(), strict=True))
    if not columns:
        raise Refused(f"The form holds no file. Send an image as “{images[0]}”.", field="rows")
    rows: list[dict[str, Any]] = [{} for _ in range(max(map(len, columns.values())))]
    if "rows" in fields:
        rows = list(body.parse_rows(f'{{"rows": {fields["rows"]}}}'.encode(errors="replace")))
    for name, uploads in columns.items():
        if len(uploads) != len(rows):
            raise Refused(
                f"Rows and “{name[:40]}” files must be as many, and are {len(rows):,} and "
                f"{len(uploads):,}.",
                field="rows",
            )
        for row, upload in zip(rows, uploads, strict=True):
            row[name] = base64.b64encode(upload.read()).decode()
    return rows


def _parse(request: HttpRequest, data: bytes) -> tuple[QueryDict, "MultiValueDict[str, Any]"]:
    # From bytes already read, because Django's parser limits neither files nor a chunked body.
    meta = {"CONTENT_TYPE": request.META["CONTENT_TYPE"], "CONTENT_LENGTH": len(data)}
    try:
        return MultiPartParser(meta, BytesIO(data), [MemoryFileUploadHandler()], "utf-8").parse()
    except (TooManyFilesSent, TooManyFieldsSent) as error:
        raise body.TooLarge(
            f"A request may hold {limits.PREDICT_ROWS:,} images. Send them in batches.",
            field="rows",
        ) from error
    except (MultiPartParserError, SuspiciousOperation) as error:
        raise Refused(f"The form cannot be read. {error}", field="rows") from error
