"""Results of teams that keep their data."""

import io
import wave
import zipfile

import numpy as np
import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.examples import as_csv


def _rows(count):
    parts = np.array(["dev", "train", "dev", "train", "test"])[np.arange(count) % 5]
    return pd.DataFrame({"id": [f"p{at}" for at in range(count)], "part": parts})


def photos(count=1000, seed=0):
    """A model that knows its training rows, and gets half of the unseen night photos wrong."""
    rows, random = _rows(count), np.random.default_rng(seed)
    label = np.arange(count) % 3
    night = np.arange(count) % 4 == 0
    wrong = (rows["part"] != "train") & (random.random(count) < np.where(night, 0.5, 0.05))
    names = np.array(["cat", "dog", "fox"])
    return rows.assign(
        label=names[label],
        predicted=names[(label + wrong) % 3],
        light=np.where(night, "night", "day"),
    )


def speech(count=1000, scale=1.0):
    """Unseen noisy clips have several times the word error rate of the others."""
    rows, noisy = _rows(count), np.arange(count) % 4 == 0
    usual = np.where(rows["part"] == "train", 0.05, scale * np.where(noisy, 0.6, 0.1))
    return rows.assign(
        loss=(usual * np.random.default_rng(0).exponential(size=count)).round(4),
        input=[f"turn on light number {at}" for at in range(count)],
        output=[f"<b>turn on night {at} at {scale}" for at in range(count)],
        room=np.where(noisy, "street", "office"),
    )


def picture(side=600, colour="red"):
    Image.new("RGB", (side, side), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def sound():
    with wave.open(file := io.BytesIO(), "wb") as clip:
        clip.setparams((1, 2, 8000, 0, "NONE", ""))
        clip.writeframes(bytes(1600))
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def thumbnails(ids):
    return zipped(dict.fromkeys((f"thumbs/{it}.png" for it in ids), picture(300)))


def send_results(person, project, table, files=None, key=None, **details):
    content = table if isinstance(table, bytes) else as_csv(table)
    body = {"file": SimpleUploadedFile("results.csv", content), **details}
    if files:
        body["files"] = SimpleUploadedFile("files.zip", files)
    reply = person.api.post(
        f"/api/v1/projects/{project.pk}/results/",
        body,
        format="multipart",
        headers={"Idempotency-Key": key} if key else {},
    )
    assert reply.status_code == 201, reply.content
    return reply.json()
