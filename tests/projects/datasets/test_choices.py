import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from projects.datasets.models import Dataset
from projects.datasets.seal import visible_table
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, upload


def page_of(team, thing):
    return team.owner.pages.get(thing.get_absolute_url())


def reread(team, dataset, **options):
    made = post(team.owner, f"datasets/{dataset.pk}/readings/", {"options": options})
    return Dataset.objects.get(pk=made["id"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shet": "2026"}, "no option “shet”"),
        ({"columns": [{"name": "left", "typ": "id"}]}, "no option “typ”"),
        ({"missing": ["a\0"]}, "Null characters"),
    ],
)
def test_options_that_cannot_be_meant_are_refused(team, dataset, options, cause):
    reply = team.owner.api.post(f"/api/v1/datasets/{dataset.pk}/readings/", {"options": options})
    assert reply.status_code == 400
    assert cause in reply.json()["options"][0]


def test_the_api_gives_no_mean_of_a_sealed_target(team, jobs_run):
    dataset = upload(team, as_csv(customers().assign(paid=np.arange(400) % 50 + 0.5)))

    def paid():
        return team.owner.api.get(f"/api/v1/datasets/{dataset.pk}/").json()["columns"][-1]

    assert paid()["mean"] == 25
    make_split(team, dataset, "paid")
    assert (paid()["mean"], paid()["missing"]) == (None, None)


def test_a_target_stays_sealed_under_another_name(team, dataset, split):
    headless = reread(team, dataset, header_line=0, first_row=2)
    place = [it.name for it in dataset.columns].index("left")
    labels = visible_table(headless).frame[f"column_{place + 1}"]
    assert set(labels.index[labels.isna()]) == set(split.load().ids_in("test"))


def test_columns_without_a_header_can_be_named_and_keep_their_choices(team, jobs_run):
    dataset = upload(team, b"1.5,7\n2.5,8\n3.5,7\n")
    typed = reread(team, dataset, columns=[{"name": "column_2", "type": "category"}])
    page = team.owner.pages.post(
        f"/datasets/{typed.pk}/files/0/", {"names": "size\r\nzone"}, follow=True
    )
    columns = page.context["dataset"].columns
    assert [(it.name, it.type) for it in columns] == [("size", "number"), ("zone", "category")]


def test_every_value_of_a_column_can_be_the_source(team, jobs_run):
    rows = np.arange(400)
    frame = customers().assign(town=[f"town {n}" for n in rows % 12], site=rows % 3)
    form = team.owner.pages.get(f"/datasets/{upload(team, as_csv(frame)).pk}/splits/new/")
    offered = set(form.context["form"].sources)
    assert offered >= {("site", "2"), *(("town", f"town {n}") for n in range(12))}


def test_an_image_preview_shows_every_class_and_proposes_the_label(team, jobs_run):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folders:
        for n in range(45):
            with folders.open(f"{'abc'[n // 15]}/{n}.png", "w") as file:
                Image.new("RGB", (8, 8), (n, 0, 0)).save(file, "PNG")
    page = page_of(team, upload(team, archive.getvalue(), "photos.zip"))
    assert {row.cells[1][1] for row in page.context["rows"]} == {"a", "b", "c"}
    assert 'value="label" selected' in page.text


def test_an_older_dataset_offers_no_target_that_the_goal_would_look_for_elsewhere(team, dataset):
    upload(team, b"a,b\n1,x\n2,y\n", "other.csv")
    page = page_of(team, dataset).text
    assert "Column to predict" not in page
    assert "other.csv" in page


def test_a_remedy_that_was_taken_is_not_offered_again(team, jobs_run):
    split = make_split(team, upload(team, as_csv(customers().assign(same=1))))
    assert "Leave it out" in page_of(team, split).text
    split.left_out = ["same"]
    split.save()
    page = page_of(team, split).text
    assert "Leave it out" not in page
    assert "Done: new runs leave it out." in page
