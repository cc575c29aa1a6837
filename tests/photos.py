"""Zips of generated photos, for the tests of synthesis."""

import io
import zipfile

import numpy as np
from PIL import Image, ImageFilter


def zipped(files):
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            if isinstance(content, Image.Image):
                content.save(file := io.BytesIO(), "PNG")
                content = file.getvalue()
            archive.writestr(name, content)
    return made.getvalue()


def patchwork(random, low=0, high=256):
    return Image.fromarray(random.integers(low, high, (6, 6, 3), np.uint8)).resize((48, 48))


def stones(train=150, dev=60, blur=2, seed=0):
    """Rough stones differ from smooth ones in their grain, and less plainly in a reddish spot.

    Dev's are blurred, which takes the grain away and leaves the spot.
    """
    random, files = np.random.default_rng(seed), {}
    for number in range(train + dev):
        pixels, rough = np.array(patchwork(random, 100, 150), float), number % 2
        pixels += rough * random.normal(0, 30, (48, 48, 1))
        pixels[12:36, 12:36, 0] += rough * 40
        image, part = Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "train"
        if number >= train:
            image, part = image.filter(ImageFilter.BoxBlur(blur)), "dev"
        files[f"{part}/{'rough' if rough else 'smooth'}/{number}.png"] = image
    return files


def walls(count, seed=1):
    random = np.random.default_rng(seed)
    return {f"{number}.png": patchwork(random) for number in range(count)}
