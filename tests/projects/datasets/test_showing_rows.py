import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.examples import as_csv, customers
from tests.scenes import make_split, upload


def fetched(person, path):
    reply = person.api.get(f"/api/v1{path}")
    return io.BytesIO(b"".join(reply.streaming_content))


def browse(team, dataset, **query):
    return team.reviewer.pages.get(f"/datasets/{dataset.pk}/rows/", query).context


@pytest.mark.parametrize(("kind", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_a_download_is_the_table_with_parts_and_without_test_labels(
    team, dataset, split, kind, read
):
    frame, sent = read(fetched(team.reviewer, f"/datasets/{dataset.pk}/rows.{kind}")), customers()
    sealed = frame["part"] == "test"
    assert sealed.sum() == split.sizes["test"]
    assert frame["left"][sealed].isna().all()
    assert list(frame["left"][~sealed]) == list(sent["left"][~sealed])
    np.testing.assert_array_equal(frame[["tenure", "calls"]], sent[["tenure", "calls"]])


def test_a_download_keeps_formulas_as_text_and_signed_labels_as_they_are(team, jobs_run):
    dataset = upload(team, b"=name,mark\n=1+1,-1\n@SUM(A1),+1\nplain,odd\n")
    frame = pd.read_csv(fetched(team.owner, f"/datasets/{dataset.pk}/rows.csv"), dtype=str)
    assert list(frame["'=name"]) == ["'=1+1", "'@SUM(A1)", "plain"]
    assert list(frame["mark"]) == ["-1", "+1", "odd"]


def test_the_file_as_sent_is_given_back_only_while_nothing_is_sealed(team, dataset):
    path = f"/uploads/{dataset.uploads.get().pk}/"
    assert b"".join(team.owner.pages.get(path).streaming_content) == as_csv(customers())
    assert team.outsider.pages.get(path).status_code == 404
    make_split(team, dataset)
    assert team.owner.pages.get(path).status_code == 403


def test_the_browser_filters_and_sorts(team, dataset):
    context, sent = browse(team, dataset, column="plan", holds="PLUS", sort="-tenure"), customers()
    expected = sent["tenure"][sent["plan"] == "plus"].sort_values(ascending=False)
    assert context["page"].paginator.count == len(expected)
    assert [row.cells[0][1] for row in context["rows"]] == list(expected[:48])
    assert (
        browse(team, dataset, column="calls")["page"].paginator.count == sent["calls"].isna().sum()
    )


def test_a_filter_cannot_tell_a_sealed_label(team, dataset, split):
    assert browse(team, dataset, part="test", column="left", holds="yes")["rows"] == []
    assert {row.cells[-1][1:] for row in browse(team, dataset, part="test")["rows"]} == {
        (None, True)
    }


def test_the_targets_profile_leaves_out_test_rows(team, dataset, split):
    context = team.reviewer.pages.get(dataset.get_absolute_url()).context
    unsealed = dataset.rows - split.sizes["test"]
    assert sum(count.rows for count in context["cards"][-1].profile.top) == unsealed
    assert sum(count.rows for count in context["balance"]) == unsealed


def test_images_show_as_a_grid_and_download_in_a_form_that_reads_back(team, jobs_run):
    rng, archive = np.random.default_rng(0), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for number in range(30):
            with zipped.open(f"{('oak', 'elm')[number % 2]}/{number}.png", "w") as member:
                Image.fromarray(rng.integers(256, size=(24, 24, 3), dtype=np.uint8)).save(
                    member, "PNG"
                )
    dataset = upload(team, archive.getvalue(), "leaves.zip")
    split = make_split(team, dataset, "label")
    on_test = team.owner.pages.get(f"/datasets/{dataset.pk}/rows/?part=test").text
    assert on_test.count("data:image/jpeg") == split.sizes["test"]
    assert "oak/" not in on_test
    assert "elm/" not in on_test
    again = upload(
        team, fetched(team.owner, f"/datasets/{dataset.pk}/rows.csv").read(), "again.zip"
    )
    assert list(again.load().frame[again.image_column]) == list(dataset.load().frame["image"])
