"""Images on their way up, shrunk, and on their way down, in forms that libraries train on."""

import io
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageCms, ImageOps

from mlrounds_client.connection import Refused

# The site keeps no more of an image than this, and keeps one with its stamp as it comes.
SIDE = 256
_STAMP = b"mlrounds image 1"
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")


def shrink(image: bytes | Path | Image.Image) -> bytes:
    """What the site would make of a large photo. Anything unusual is left for it to read."""
    if isinstance(image, Image.Image):
        lossless = io.BytesIO()
        ImageOps.exif_transpose(image).save(lossless, "PNG", compress_level=1)
        return shrink(lossless.getvalue())
    data = image.read_bytes() if isinstance(image, Path) else image
    formats = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")
    unreadable = suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError)
    with unreadable, Image.open(io.BytesIO(data), formats=formats) as opened:
        plain = opened.mode in ("RGB", "RGBA", "L", "P", "CMYK")
        if plain and max(opened.size) > SIDE:
            opened.draft(None, (SIDE, SIDE))
            return _as_the_site_keeps(ImageOps.exif_transpose(opened))
    return data


def _as_the_site_keeps(image: Image.Image) -> bytes:
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode in ("RGBA", "P"):
        image = image.convert("RGB")
    image.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    if profile:
        with suppress(ImageCms.PyCMSError):
            own, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, own, srgb, outputMode="RGB") or image
    image, small = image.convert("RGB"), io.BytesIO()
    image.info.clear()
    image.save(small, "JPEG", quality=90, subsampling=0, comment=_STAMP)
    return small.getvalue()


def pack_folder(folder: Path, show: Callable[[str], None]) -> bytes:
    """A zip of a folder's images, shrunk but under their own names, and of a table beside them."""
    wanted = (*Image.registered_extensions(), ".heic", ".heif", *_TABLES)
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and path.suffix.lower() in wanted
        and path.suffix.lower() not in (".h5", ".hdf", ".pdf")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if all(path.suffix.lower() in _TABLES for path in paths):
        raise Refused(f"There are no images in the folder {folder}.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive, ThreadPoolExecutor(4) as pool:
        for done, (path, small) in enumerate(zip(paths, pool.map(shrink, paths), strict=True)):
            show(f"{done / len(paths):.0%} Shrinking {len(paths):,} images")
            archive.writestr(path.relative_to(folder).as_posix(), small)
    return packed.getvalue()


def image_column(rows: pd.DataFrame) -> "pd.Series[Any]":
    for _, column in rows.items():
        if column.dtype == object and any(isinstance(cell, bytes) for cell in column):
            return column
    raise Refused("These rows have no images.")


def pixels(rows: pd.DataFrame | Iterable[bytes], size: int | tuple[int, int]) -> np.ndarray:
    """RGB from 0 to 255, shaped (rows, height, width, 3). Whole images are squeezed in."""
    height, width = (size, size) if isinstance(size, int) else size
    images = list(image_column(rows) if isinstance(rows, pd.DataFrame) else rows)
    found = np.empty((len(images), height, width, 3), np.uint8)
    for at, data in enumerate(images):
        with Image.open(io.BytesIO(data)) as image:
            small = image.convert("RGB").resize((width, height), Image.Resampling.BILINEAR)
        found[at] = np.asarray(small)
    return found


def write_folders(rows: pd.DataFrame, labels: "pd.Series[Any] | None", folder: Path) -> None:
    """folder/CLASS/ID.jpg, as torchvision's ImageFolder and Keras read it."""
    names = pd.Series("unlabelled", rows.index) if labels is None else _spelt(labels)
    for name, images in image_column(rows).dropna().groupby(names):
        # A class is the user's text, and must not lead out of the folder.
        safe = "".join(
            it if it.isalnum() or it in " -_+=" else f"%{ord(it):02X}" for it in str(name)
        )
        (folder / safe).mkdir(parents=True)
        for id, data in images.items():
            (folder / safe / f"{id}.jpg").write_bytes(data)


def _spelt(labels: "pd.Series[Any]") -> "pd.Series[str]":
    # Numbered classes arrive as floats.
    return labels.convert_dtypes().astype(str)
