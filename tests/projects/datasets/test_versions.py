import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.target import Target
from projects.datasets.actions import delete_dataset
from projects.datasets.fixing import fix_labels
from projects.datasets.models import Dataset, LabelFix, Split
from projects.jobs.models import Job
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, upload


def add(team, dataset, frame, **tags):
    body = {"file": SimpleUploadedFile("more.csv", as_csv(frame)), **tags}
    made = post(team.owner, f"datasets/{dataset.pk}/uploads/", body, format="multipart")
    return Dataset.objects.get(pk=made["id"])


def parts(split):
    made = split.load()
    return dict(zip(made.ids.tolist(), made.parts.tolist(), strict=True))


def test_when_a_dataset_grows_its_rows_keep_their_parts(team, dataset, split):
    grown = add(team, dataset, customers(200, seed=1))
    carried = grown.splits.get()
    assert (grown.version, grown.rows, dataset.rows) == (2, 600, 400)
    assert parts(split).items() < parts(carried).items()
    assert carried.sizes["dev"] > split.sizes["dev"]


def test_tagged_uploads_can_be_split_by_source(team, dataset):
    grown = add(team, dataset, customers(200, seed=1), source="phone", earlier_source="web")
    split = make_split(team, grown, plan={"source": ["source", "phone"]})
    sources = grown.load().frame["source"]
    assert set(sources[split.load().ids_in("dev", "test")]) == {"phone"}
    assert split.sizes["train_dev"]


def test_train_and_test_files_become_one_dataset_with_an_offer_to_merge_labels(team, jobs_run):
    test = customers(200, seed=1)
    test["left"] += "."
    files = {
        "train": SimpleUploadedFile("train.csv", as_csv(customers())),
        "test": SimpleUploadedFile("test.csv", as_csv(test)),
    }
    page = team.owner.pages.post(
        f"/projects/{team.project.pk}/data/", {"parts": "", **files}, follow=True
    )
    assert [it.code for it in page.context["dataset"].questions] == ["merge-labels"]
    merged = team.owner.pages.post(page.request["PATH_INFO"], {"0": "0"}, follow=True).context[
        "dataset"
    ]
    split = make_split(team, merged)
    assert split.target.classes == ("no", "yes")
    assert split.sizes["dev"] + split.sizes["test"] == 200


def test_an_ambiguous_date_is_asked_about_and_read_as_answered(team, jobs_run):
    dataset = upload(team, b"day,n\n03/04/2026,1\n05/06/2026,2\n07/08/2026,3\n")
    (question,) = dataset.questions
    day_first = [it.change.columns[0].date_order for it in question.answers].index("day-first")
    made = post(team.owner, f"datasets/{dataset.pk}/answers/", {"answers": [day_first]})
    assert Dataset.objects.get(pk=made["id"]).load().frame["day"].iloc[0] == pd.Timestamp(
        "2026-04-03"
    )
    assert made["questions"] == []


def test_a_decision_about_a_file_can_be_changed_on_its_page(team, dataset):
    page = f"/datasets/{dataset.pk}/files/0/"
    assert "Automatic (commas)" in team.owner.pages.get(page).text
    again = team.owner.pages.post(page, {"last_row": 101, "missing": "basic"}, follow=True).context[
        "dataset"
    ]
    assert again.rows == 100
    assert set(again.load().frame["plan"].dropna()) == {"plus", "family"}


def test_a_column_can_be_retyped_and_put_back(team, dataset):
    def calls_after(dataset, **fields):
        page = team.owner.pages.post(f"/datasets/{dataset.pk}/columns/1/", fields, follow=True)
        return page.context["dataset"]

    retyped = calls_after(dataset, type="1")
    assert retyped.columns[1].type == "category"
    assert calls_after(retyped).columns[1].type == "number"


def test_another_sheet_is_another_dataset(team, jobs_run):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        customers(50).to_excel(writer, sheet_name="Spring", index=False)
        customers(30).to_excel(writer, sheet_name="Autumn", index=False)
    first = upload(team, book.getvalue(), "terms.xlsx")
    made = post(team.owner, f"datasets/{first.pk}/readings/", {"options": {"sheet": "Autumn"}})
    assert (made["rows"], made["parent"]) == (30, None)


def test_two_versions_cannot_put_different_files_in_one_place(team, dataset):
    add(team, dataset, customers(20, seed=1))
    body = {"file": SimpleUploadedFile("other.csv", as_csv(customers(20, seed=2)))}
    reply = team.owner.api.post(f"/api/v1/datasets/{dataset.pk}/uploads/", body, format="multipart")
    assert "already has more files" in reply.json()["detail"]


def test_a_version_that_a_run_needs_cannot_be_deleted(team, dataset, run):
    grown = add(team, dataset, customers(50, seed=1))
    assert team.reviewer.api.delete(f"/api/v1/datasets/{grown.pk}/").status_code == 403
    assert (
        "runs were made"
        in team.owner.api.delete(f"/api/v1/datasets/{dataset.pk}/").json()["detail"]
    )
    assert team.owner.api.delete(f"/api/v1/datasets/{grown.pk}/").status_code == 204
    assert list(Dataset.objects.all()) == [dataset]
    assert list(Split.objects.all()) == [run.split]
    assert Job.objects.filter(kind__startswith="projects.datasets").count() == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("book.xlsx", b"PK\x03\x04 and then nothing", "damaged"), ("blank.csv", b"\n\n", "empty")],
)
def test_an_unreadable_file_names_the_cause_and_is_kept(team, jobs_run, name, content, cause):
    sent = {"file": SimpleUploadedFile(name, content)}
    page = team.owner.pages.post(f"/projects/{team.project.pk}/data/", sent, follow=True)
    assert cause in page.context["dataset"].error
    assert page.context["uploads"][0].file.read() == content


def test_an_upload_past_the_limit_is_refused_from_its_length(team):
    route = f"/api/v1/projects/{team.project.pk}/datasets/"
    reply = team.owner.api.generic("POST", route, b"x", CONTENT_LENGTH=str(3 * 10**9))
    assert reply.status_code == 413
    assert "2 GB" in reply.json()["file"][0]


def test_fixed_labels_follow_their_column_when_it_is_renamed(team, jobs_run):
    dataset = upload(team, customers(60).to_csv(index=False, header=False).encode())
    labels = dataset.load().frame["column_5"]
    row = labels.index[labels == "no"][0]
    target = Target("column_5", "binary", ("no", "yes"))
    fixed = fix_labels(dataset, target, [LabelFix(row=row, label="yes")], by=team.owner.user)
    names = {"options": {"names": list(customers())}}
    renamed = Dataset.objects.get(
        pk=post(team.owner, f"datasets/{fixed.pk}/readings/", names)["id"]
    )
    assert renamed.load().frame["left"][row] == "yes"


@pytest.mark.parametrize("other", ["still being read", "behind a later version"])
def test_a_file_cannot_take_the_row_ids_of_one_in_any_other_version(team, dataset, other):
    grown = add(team, dataset, customers(20, seed=1))
    if other == "still being read":
        Dataset.objects.filter(pk=grown.pk).update(table_file="")
        Job.objects.filter(pk=grown.job_id).update(status="queued")
    else:
        post(team.owner, f"datasets/{dataset.pk}/readings/", {"options": {"missing": ["?"]}})
    body = {"file": SimpleUploadedFile("other.csv", as_csv(customers(20, seed=2)))}
    reply = team.owner.api.post(f"/api/v1/datasets/{dataset.pk}/uploads/", body, format="multipart")
    assert "version 2” already has more files" in reply.json().get("detail", "")


def test_a_cancelled_version_is_not_read_once_another_file_has_its_place(team, dataset):
    cancelled = add(team, dataset, customers(20, seed=1))
    Dataset.objects.filter(pk=cancelled.pk).update(table_file="")
    Job.objects.filter(pk=cancelled.job_id).update(status="cancelled")
    add(team, dataset, customers(20, seed=2))
    team.owner.api.post(f"/api/v1/jobs/{cancelled.job_id}/retry/")
    job = Job.objects.get(pk=cancelled.job_id)
    assert job.status == "failed"
    assert "version 3” already has more files" in job.error


def test_a_version_is_read_though_its_parent_is_deleted_meanwhile(team, dataset, monkeypatch):
    def delete_parent(_, reading):
        delete_dataset(dataset, by=team.owner.user)
        return reading

    monkeypatch.setattr("projects.datasets.tasks.with_fixes", delete_parent)
    grown = add(team, dataset, customers(20, seed=1))
    assert (grown.rows, grown.parent_id) == (420, None)
