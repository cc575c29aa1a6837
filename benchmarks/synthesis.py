"""Whether blurred copies close a real mismatch, when a pool is called memorised, and the cost."""

import io
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.harness import real_file, show
from diagnostics import diagnose
from diagnostics.errors import Refused
from diagnostics.estimate import Estimate

SEEDS = range(5)
DEV_SHARE = 1 / 3
# On photos of 150 pixels: the radius of dev's box blur, which is another kind than synthesis
# makes, and a setting whose copies reach somewhat past it.
BLURS = {5: 0.04, 12: 0.1}


def blurred_dev(path: Path, radius: int, seed: int) -> Path:
    """The photos in folders train and dev, dealt by the seed. Dev's are out of focus."""
    with zipfile.ZipFile(real_file("images/trashnet-600.zip")) as photos:
        names = sorted(name for name in photos.namelist() if name.endswith(".jpg"))
        with zipfile.ZipFile(path, "w") as made:
            for place, name in enumerate(np.random.default_rng(seed).permutation(names)):
                image, part = Image.open(io.BytesIO(photos.read(name))), "train"
                if place < DEV_SHARE * len(names):
                    image, part = image.filter(ImageFilter.BoxBlur(radius)), "dev"
                with made.open("/".join([part, *name.split("/")[-2:]]), "w") as file:
                    image.save(file, "JPEG", quality=95)
    return path


def backgrounds(path: Path, count: int, seed: int) -> Path:
    """Generated patchworks of colour, no two alike."""
    random = np.random.default_rng(seed)
    with zipfile.ZipFile(path, "w") as made:
        for number in range(count):
            patches = Image.fromarray(random.integers(0, 256, (6, 6, 3), np.uint8))
            with made.open(f"{number}.png", "w") as file:
                patches.resize((150, 150)).save(file, "PNG")
    return path


def points(gap: Estimate | None) -> str:
    return f"{100 * gap.value:.0f} ({100 * gap.low:.0f} to {100 * gap.high:.0f})" if gap else ""


def mismatch(folder: Path, features: str, *radii: int) -> None:
    rows = []
    for radius, seed in product(radii, SEEDS):
        data = blurred_dev(folder / "photos.zip", radius, seed)
        run = partial(diagnose, data, model="linear", features=features, seed=seed)
        plain, treated = run(), run(synthesis={"blur": BLURS[radius]})
        effect = treated.synthesis
        assert effect and effect.gap == "mismatch", "The split did not notice the blur."
        gaps = effect.gap_without, effect.gap_with, effect.narrowed, effect.dev_gain
        verdicts = (" + ".join([it.verdict, *it.also]) for it in (plain, treated))
        rows.append([radius, seed, *verdicts, *map(points, gaps)])
    heads = ["Blur", "Seed", "Verdict", "With copies", "Gap", "Now", "Narrowed by", "Dev better by"]
    show(f"Sharp training photos, blurred dev photos: {features}, in points", heads, rows)


def pools(folder: Path) -> None:
    data, rows = real_file("images/trashnet-600.zip"), []
    for count in (4, 12, 40, 400):
        checks = []
        for seed in SEEDS:
            pool = backgrounds(folder / "pool.zip", count, seed)
            asked = {"blend": 0.4}
            report = diagnose(data, model="linear", synthesis=asked, backgrounds=pool, seed=seed)
            assert report.synthesis and report.synthesis.pool
            checks.append(report.synthesis.pool)
        worse = ", ".join(f"{100 * it.difference.value:.0f}" for it in checks)
        rows.append([count, worse, f"{sum(it.memorised for it in checks)} of {len(checks)}"])
    show("Memorised pools", ["Backgrounds", "Points worse on those kept out", "Found"], rows)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def costs() -> None:
    rows = []
    for name, target, asked in (
        ("images/trashnet-600.zip", "label", {"blur": 0.04}),
        ("tables/adult.data", "column_15", {"noise": 0.2}),
    ):
        run = partial(diagnose, real_file(name), target, "linear", on_read=lambda reading: None)
        run()
        rows.append([name, cpu_seconds(run), cpu_seconds(partial(run, synthesis=asked))])
    show("CPU seconds of a diagnosis", ["File", "Without", "With three copies"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Pixel features are too coarse to lose much to a mild blur, so they get a heavy one too.
        mismatch(Path(folder), "pixels", *BLURS)
        try:
            mismatch(Path(folder), "pretrained", 5)
        except Refused as refusal:
            print(f"Pretrained features are skipped: {refusal.message}")
        pools(Path(folder))
    costs()
