"""One form for every image, shared by reading and serving. Needs only Pillow and NumPy."""

import io
from contextlib import suppress

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from diagnostics import limits
from diagnostics.errors import Refused

SIDE = 256
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".webp", ".avif"),
    *(".gif", ".bmp", ".tif", ".tiff", ".pgm", ".ppm"),
)

# Named, because Pillow would otherwise hand PostScript to an outside program.
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM")
# Written into each result, so that a stored image sent to /predict is not compressed twice.
_STAMP = b"mlrounds image 1"
_TOO_LARGE = f"the limit is {limits.IMAGE_PIXELS // 1_000_000} megapixels"
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)

pillow_heif.register_heif_opener()


def normalise(data: bytes) -> bytes:
    """An upright sRGB JPEG of at most `SIDE` pixels a side, with no metadata."""
    check_size(data)
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if _is_normalised(image):
                image.load()
                return data
            # JPEG can decode straight to a fraction of its size, many times faster.
            image.draft(None, (SIDE, SIDE))
            small = _small_srgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise Refused("This is not an image in a known format, such as JPEG or PNG.") from error
    except _DAMAGE as error:
        raise Refused(f"The image is damaged: {error}") from error
    return stored(small)


def stored(small: Image.Image) -> bytes:
    """The normal form of an RGB image that is upright and small already."""
    small.info.clear()
    result = io.BytesIO()
    small.save(result, "JPEG", quality=90, subsampling=0, comment=_STAMP)
    return result.getvalue()


def check_size(start: bytes) -> None:
    """Refuses too many pixels from a file's first bytes. Damage is left for `normalise`."""
    try:
        with suppress(*_DAMAGE), Image.open(io.BytesIO(start), formats=_FORMATS) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Refused(f"The image is {image.width:,} × {image.height:,}; {_TOO_LARGE}.")
    except Image.DecompressionBombError as error:
        raise Refused(f"The image is too large; {_TOO_LARGE}.") from error


def pixels(normalised: bytes, side: int) -> NDArray[np.uint8]:
    """The whole image squeezed into a square, with the shape (side, side, 3)."""
    with Image.open(io.BytesIO(normalised), formats=["JPEG"]) as image:
        return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR), np.uint8)


def _is_normalised(image: Image.Image) -> bool:
    return (
        (image.format, image.mode, image.info.get("comment")) == ("JPEG", "RGB", _STAMP)
        and max(image.size) <= SIDE
        and "exif" not in image.info
    )


def _small_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit greys to white instead of scaling them.
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    image.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    if profile:
        # Browsers, too, show the plain values of an image whose profile is broken.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
                or image
            )
    return image.convert("RGB")
