"""Tables whose truth is known by construction, for the tests of splits and findings."""

import io

import numpy as np
import pandas as pd
from PIL import Image

from diagnostics.columns import Column
from diagnostics.findings import check_data
from diagnostics.images import normalise
from diagnostics.reading import read_frame
from diagnostics.split import PARTS, SplitPlan
from diagnostics.splitting import make_split
from diagnostics.table import Table
from diagnostics.truth import describe_target


def noisy(rows=1000, seed=0):
    """Four measurements, two of which tell the label about three times in four."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(5), columns=list("abcd"))
    return frame.assign(y=np.where(frame.a + frame.b + random.normal(size=rows) > 0, "yes", "no"))


def prices(rows=1000, seed=0):
    frame = noisy(rows, seed)
    noise = np.random.default_rng(seed + 1).normal(size=rows)
    return frame.assign(y=(100 + 8 * frame.a + 5 * frame.b + 4 * noise).round(2))


def with_parts(frame, names=("train", "train", "train", "dev", "test")):
    return frame.assign(part=np.resize(names, len(frame)))


def photo(seed):
    blobs = np.random.default_rng(seed).integers(256, size=(6, 6, 3), dtype=np.uint8)
    return Image.fromarray(blobs).resize((96, 96), Image.Resampling.BICUBIC)


def album(pictures, **columns):
    """A table of images. `columns` has the label, `y`."""
    files = []
    for picture in pictures:
        picture.save(file := io.BytesIO(), "JPEG", quality=60)
        files.append(normalise(file.getvalue()))
    rest = read_frame(pd.DataFrame(columns)).table
    image = Column("image", "image", 0, len(set(files)))
    return Table(rest.frame.assign(image=files), (*rest.columns, image))


def prepared(data, *, earlier=None, sealed=None, **plan):
    table = data if isinstance(data, Table) else read_frame(data.reset_index(drop=True)).table
    target = describe_target(table, "y")
    split = make_split(table, target, SplitPlan(**plan), earlier=earlier, sealed=sealed)
    return table, target, split


def split_of(data, **options):
    return prepared(data, **options)[2]


def parts_of(split):
    return np.array(PARTS)[split.parts]


def findings_of(data, code, **plan):
    return [found for found in check_data(*prepared(data, **plan)) if found.code == code]
