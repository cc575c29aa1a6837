import io

import numpy as np
import pytest
from PIL import Image

from diagnostics.errors import Refused
from diagnostics.images import normalise, pixels

ORIENTATION = 0x0112


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "HEIF"])
def test_a_photo_taken_sideways_is_turned_upright_and_shrunk(kind):
    photo = Image.new("RGB", (512, 256), "blue")
    photo.paste("red", (0, 0, 256, 256))
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    upright = normalise(encoded(photo, kind, exif=exif.tobytes()))
    assert Image.open(io.BytesIO(upright)).size == (128, 256)
    assert pixels(upright, 4)[[0, -1], 0].argmax(axis=1).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("image", "kind", "colour"),
    [
        (Image.new("L", (9, 9), 100), "PNG", [100, 100, 100]),
        (Image.new("I;16", (9, 9), 32_768), "PNG", [128, 128, 128]),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", [255, 255, 255]),
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "JPEG", [255, 0, 0]),
        (Image.new("RGB", (9, 9), "blue"), "GIF", [0, 0, 255]),
    ],
)
def test_every_colour_mode_becomes_rgb(image, kind, colour):
    assert pixels(normalise(encoded(image, kind)), 1)[0, 0] == pytest.approx(colour, abs=3)


def test_normalising_twice_changes_no_byte():
    noise = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
    once = normalise(encoded(Image.fromarray(noise)))
    assert normalise(once) == once


def test_what_is_no_usable_image_is_refused():
    whole = encoded(Image.effect_noise((64, 64), 50))
    for data, cause in [
        (b"hello", "not an image"),
        (whole[:200], "damaged"),
        (encoded(Image.new("1", (8_000, 7_000))), "50 megapixels"),
    ]:
        with pytest.raises(Refused, match=cause):
            normalise(data)
