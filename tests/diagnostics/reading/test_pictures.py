import io

import pytest
from PIL import Image

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.images import pixels
from diagnostics.reading import Upload, read_files


def picture(colour="red", kind="PNG", size=(12, 8)):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()


def strongest_channels(reading):
    return [int(pixels(image, 1).argmax()) for image in reading.table.frame["image"]]


def test_a_mac_archive_has_only_its_real_folders_as_classes(read, cells, zipped):
    litter = ["__MACOSX/pets/cat/._a.png", "pets/.DS_Store", "pets/cat/._a.png", "pets/dog/"]
    photos = {"pets/cat/a.png": picture("red"), "pets/dog/b.HEIC": picture("blue", "HEIF")}
    reading = read(zipped(dict.fromkeys(litter, b"") | photos))
    assert [column.type for column in reading.table.columns] == ["image", "category", "id"]
    assert (cells(reading)["label"], strongest_channels(reading)) == (["cat", "dog"], [0, 2])


def test_train_and_test_folders_are_parts_not_classes(read, cells, zipped):
    reading = read(zipped(dict.fromkeys(["Train/cat/a.png", "val/dog/a.png"], picture())))
    assert cells(reading)["label"] == ["cat", "dog"]
    assert cells(reading)[reading.part_column] == ["train", "dev"]


def test_a_train_can_be_a_class(read, cells, zipped):
    reading = read(zipped(dict.fromkeys(["bus/a.png", "train/a.png"], picture())))
    assert cells(reading)["label"] == ["bus", "train"]


@pytest.mark.parametrize("spelling", ["{}.png", "{}", "C:\\photos\\{}.PNG"])
def test_a_table_may_name_the_files(read, cells, zipped, spelling):
    rows = [f"{spelling.format(name)},{name}ish" for name in ("blue", "gone", "red")]
    photos = {f"set/photos/{name}.png": picture(name) for name in ("red", "blue", "green")}
    reading = read(zipped(photos | {"set/labels.csv": "\n".join(["image,tint", *rows])}))
    assert (cells(reading)["tint"], strongest_channels(reading)) == (["blueish", "redish"], [2, 0])
    assert reading.table.column("file").type == "id"
    assert "gone" in "".join(reading.notes) and "green.png" in "".join(reading.notes)


def test_a_broken_image_is_left_out_and_named(read, zipped):
    reading = read(zipped({"a/1.png": picture(), "b/2.png": b"junk", "b/3.png": picture()}))
    assert reading.table.frame.index.tolist() == [0, 2]
    assert any("cannot be read: “b/2.png”" in note for note in reading.notes)


def test_archives_from_two_sources_stack(saved, cells, zipped):
    web = Upload(saved(zipped({"cat/1.png": picture(), "dog/1.png": picture()})), source="web")
    phone = Upload(saved(zipped({"cat/1.png": picture()})), source="phone")
    table = cells(read_files([web, phone]))
    assert (table["label"], table["source"]) == (["cat", "dog", "cat"], ["web", "web", "phone"])


def test_images_without_labels_are_refused(read, zipped):
    with pytest.raises(Refused, match="one folder for each class"):
        read(zipped({"1.png": picture(), "2.png": picture()}))


@pytest.mark.parametrize("limit", ["IMAGES", "IMAGE_PIXELS", "IMAGE_BYTES"])
def test_limits_are_enforced_before_any_image_is_decoded(read, zipped, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    monkeypatch.setattr("diagnostics.images.normalise", lambda data: pytest.fail("decoded"))
    with pytest.raises(Refused, match="limit"):
        read(zipped({"a/1.png": picture(), "b/2.png": picture()}))
