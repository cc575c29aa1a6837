"""What a run on private data has to show of a row, beyond the table."""

import base64
import re
from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from diagnostics.private.media import sound_type
from diagnostics.private.register import PART
from diagnostics.tallying.examples.example import Example, Passage
from projects.runs.models import Run
from projects.runs.private.models import Parcel


def furnished(run: Run, examples: list[Example]) -> list[Example]:
    """The examples with their thumbnails, sounds and output. Any other run's are unchanged."""
    if not run.split.dataset.private:
        return examples
    texts, is_loss = run.parcel.load_texts(), run.split.target.task == "loss"
    with run.parcel.media() as media:
        return [
            replace(
                _without_comparisons(it),
                image=base64.b64encode(media.read("image", it.row)).decode() if media else "",
                sound=reverse("runs:file", args=[run.pk, it.row, "sound"])
                if media and media.has("sound", it.row)
                else "",
                output=texts.get(it.row, ""),
                loss=it.predicted if is_loss else "",
            )
            for it in examples
        ]


def has_images(run: Run) -> bool:
    if not run.split.dataset.private:
        return bool(run.split.dataset.image_column)
    with run.parcel.media() as media:
        return bool(media and "image" in media.kinds)


def _without_comparisons(example: Example) -> Example:
    """The model's inputs and most of its training rows are not here to compare with."""
    return replace(
        example,
        neighbours=(),
        passages=tuple(Passage(it.column, ((it.text, ""),)) for it in example.passages),
        values=tuple(
            replace(it, unusual="", beside=()) for it in example.values if it.column != PART
        ),
    )


def file_response(request: HttpRequest, run: Run, row: int, kind: str) -> HttpResponse:
    parcel = Parcel.objects.filter(run=run).first()
    if parcel is None:
        raise Http404
    with parcel.media() as media:
        data = media.read(kind, row) if media else b""
    if not data:
        raise Http404
    headers = {
        "Content-Type": (sound_type(data) if kind == "sound" else None) or "image/jpeg",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "Cache-Control": "private, no-cache",
        "Accept-Ranges": "bytes",
    }
    # Without ranges Safari plays nothing, and no browser can skip back.
    asked = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("Range", ""))
    start, end = (int(asked[1]), int(asked[2] or len(data))) if asked else (0, -1)
    if not (piece := data[start : end + 1]):
        return HttpResponse(data, headers=headers)
    headers["Content-Range"] = f"bytes {start}-{start + len(piece) - 1}/{len(data)}"
    return HttpResponse(piece, status=206, headers=headers)
