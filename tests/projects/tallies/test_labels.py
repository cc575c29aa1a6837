import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from projects.datasets.actions import Sent, add_upload, delete_dataset
from projects.datasets.models import Dataset
from projects.runs.models import Run
from tests.examples import as_csv
from tests.labelling import Sitting, stones, true_kind
from tests.scenes import make_split, post, train, upload


@pytest.fixture
def run(trained):
    return trained(stones(), "kind", "linear")


def mislabelled(dataset):
    frame = dataset.load().frame
    return set(frame.index[(frame.weight > 5) != (frame.kind == "heavy")])


def test_wrong_labels_lead_the_queue_and_fixing_them_rescores_the_runs(team, run):
    parts, wrong = run.split.load(), mislabelled(run.split.dataset)
    sealed = wrong & set(parts.ids_in("test"))
    queue = Sitting(team.owner, run, "queue", 30)
    suspects = [
        it for it in queue.questions if it["example"]["label"] != it["example"]["predicted"]
    ]
    assert {it["example"]["row"] for it in suspects} == wrong - sealed
    assert [it["part"] for it in queue.questions if it not in suspects] == ["dev"] * 15
    queue.answer(team.reviewer, suspects)
    weighed = queue.result()["review"]["weighed"]
    in_dev = len(wrong & set(parts.ids_in("dev"))) / parts.sizes["dev"]
    assert weighed["scores"][0]["original"]["value"] == pytest.approx(in_dev)
    assert weighed["scores"][0]["fixed"]["value"] == 0
    assert "are “heavy” labelled as “light”" in weighed["pattern"]["sentence"]
    assert "Accept the ticked fixes" in team.member.pages.get(queue.page).text

    Run.objects.filter(pk=run.pk).update(predictor="")  # Stored predictions must be enough.
    fixed = Dataset.objects.get(pk=queue.accept_all()["id"])
    assert (mislabelled(fixed), mislabelled(run.split.dataset)) == (sealed, wrong)
    rescored = run.carried.get()
    assert (rescored.split.dataset, rescored.evaluation.dev_error) == (fixed, 0)
    record = team.member.api.get(f"/api/v1/datasets/{fixed.pk}/fixes/").json()["results"]
    assert {(it["was"], it["label"], it["proposed_by"], it["accepted_by"]) for it in record} == {
        ("light", "heavy", "reviewer@example.org", "owner@example.org")
    }
    assert queue.result()["review"]["proposed"] == []

    pages = (rescored.get_absolute_url(), f"/projects/{team.project.pk}/runs/")
    assert all("on the original ones" in team.member.pages.get(it).text for it in pages)
    queue.answer(team.member)
    assert not any("on the original ones" in team.member.pages.get(it).text for it in pages)


def test_fixes_carry_into_later_versions_and_outlive_the_one_that_made_them(team, run):
    queue = Sitting(team.owner, run, "queue", 30)
    queue.answer(team.owner)
    fixed = Dataset.objects.get(pk=queue.accept_all()["id"])
    more = SimpleUploadedFile("more.csv", b"id,weight,shine,kind\nS-99999,8.5,0.5,heavy\n")
    later, left = add_upload(fixed, Sent(more), by=team.owner.user), mislabelled(fixed)
    fixed.splits.get().runs.all().delete()
    delete_dataset(fixed, by=team.owner.user)
    later.refresh_from_db()
    assert (later.rows, mislabelled(later)) == (501, left)
    assert "owner@example.org" in team.member.pages.get(f"/datasets/{later.pk}/fixes/").text


def test_test_labels_are_reviewed_blind_and_stay_sealed(team, run):
    review = Sitting(team.owner, run, "test", 2000)
    rows = [it["example"]["row"] for it in review.questions]
    assert sorted(rows) == run.split.load().ids_in("test").tolist() != rows
    for example in (it["example"] for it in review.questions):
        assert (example["label"], example["predicted"], example["confidence"]) == ("", "", None)
        assert not example["neighbours"]
        assert [it["column"] for it in example["values"]] == ["weight", "shine"]
    review.answer(team.member)
    assert review.result()["review"]["weighed"] is None
    assert "light" not in team.member.pages.get(review.page).text.split("<main")[1]
    fixed = Dataset.objects.get(pk=review.accept_all()["id"])
    assert not mislabelled(fixed) & set(rows)
    record = team.member.api.get(f"/api/v1/datasets/{fixed.pk}/fixes/").json()["results"]
    assert {(it["was"], it["label"]) for it in record} == {(None, None)}
    assert not team.project.test_looks.exists()


def test_nobody_overwrites_anyone_and_a_tie_proposes_nothing(team, run):
    queue = Sitting(team.owner, run, "queue", 4)
    number = next(it["number"] for it in queue.questions if it["example"]["label"] == "light")
    page = f"{queue.page}examples/{number}/"
    assert team.owner.pages.post(page, {"label": "heavy", "version": 0}).status_code == 302
    assert "Not saved" in team.owner.pages.post(page, {"label": "light", "version": 0}).text
    queue.put(team.member, number, "light")
    review = queue.result()["review"]
    assert (review["reviewed"], review["proposed"], len(review["disputed"])) == (1, [], 1)
    assert "Reviewers disagree" in team.owner.pages.get(queue.page).text
    queue.put(team.reviewer, number, "heavy")
    assert [it["label"] for it in queue.result()["review"]["proposed"]] == ["heavy"]

    accept = f"/api/v1/{queue.route}fixes/", {"examples": [number]}
    assert "not one of the classes" in queue.put(team.member, number, "huge").json()["label"][0]
    assert queue.put(team.outsider, number, "heavy").status_code == 404
    assert team.reviewer.api.post(*accept).status_code == 403
    assert [team.owner.api.post(*accept).status_code for _ in range(2)] == [201, 400]


def test_a_later_review_keeps_earlier_answers(team, run):
    first = Sitting(team.owner, run, "test", 2000)
    first.answer(team.member, first.questions[:7])
    assert Sitting(team.owner, run, "test", 2000).result()["review"]["reviewed"] == 7


def test_shared_data_allows_neither_fixes_nor_a_test_review(team, run):
    Dataset.objects.update(answers_file="answers.parquet")
    start = team.owner.api.post(f"/api/v1/runs/{run.pk}/labellings/", {"kind": "test"})
    queue = Sitting(team.owner, run, "queue", 2)
    queue.answer(team.owner)
    numbers = [it["number"] for it in queue.result()["review"]["proposed"]]
    accept = team.owner.api.post(f"/api/v1/{queue.route}fixes/", {"examples": numbers})
    assert (start.status_code, accept.status_code) == (403, 403)
    assert "Review test labels" not in team.owner.pages.get(f"/runs/{run.pk}/labels/").text


def test_a_quantity_with_a_slipped_decimal_point_is_found_and_fixed(team, jobs_run):
    frame = stones(200).assign(price=lambda it: (it.weight * 3 + it.shine).round(2))
    frame = frame.assign(part=["dev", "train", "train", "test"] * 50).drop(columns="kind")
    right, frame.loc[1, "price"] = frame.price[1], frame.price[1] * 100
    split = make_split(team, upload(team, as_csv(frame)), "price", {"split_column": "part"})
    run = train(team, split, "linear")
    queue = Sitting(team.owner, run, "queue", 2)
    slip = next(it for it in queue.questions if it["part"] == "train")
    assert queue.put(team.owner, slip["number"], "nan").status_code == 400
    queue.put(team.owner, slip["number"], str(right))
    for page in (queue.page, f"{queue.page}examples/1/", f"/runs/{run.pk}/patterns/"):
        assert team.owner.pages.get(page).status_code == 200
    fixed = Dataset.objects.get(pk=queue.accept_all()["id"]).load()
    assert fixed.frame.price.iloc[1] == right
    assert fixed.column("price").mean == pytest.approx(
        frame.price.replace(right * 100, right).mean()
    )


def test_a_study_is_blind_until_closed_and_then_gives_reference_levels(team, run):
    study = Sitting(team.owner, run, "humans", 40)
    labels = run.split.dataset.load().frame.kind
    assert {it["example"]["label"] for it in study.questions} == {""}
    assert study.put(team.owner, 1, "").status_code == 400
    study.answer(team.owner, say=lambda example: labels[example["row"]])
    study.answer(team.member, say=lambda example: labels[example["row"]])
    study.answer(team.reviewer, study.questions[:10], say=lambda example: "light")
    assert study.result()["study"] is None
    assert "40 of 40" in team.member.pages.get(study.page).text

    result = post(team.owner, f"{study.route}close/")["study"]
    assert study.put(team.reviewer, 11, "light").status_code == 400
    heavy = sum(labels[it["example"]["row"]] == "heavy" for it in study.questions[:10])
    assert [it["error"]["value"] for it in result["people"]] == [0, 0, heavy / 10]
    # Wilson's interval for none in 40.
    assert result["vote"]["error"]["high"] == pytest.approx(0.0876, abs=1e-4)
    examples = [it["example"] for it in study.questions]
    assert {it["row"] for it in result["missed"]} == {
        it["row"] for it in examples if true_kind(it) != labels[it["row"]]
    }

    for _ in range(2):
        post(team.owner, f"{study.route}references/")
    assert [(it.who, it.n) for it in team.project.goals.first().value.references] == [
        ("owner@example.org", 40),
        ("member@example.org", 40),
        ("the team's majority vote", 40),
    ]
    run.refresh_from_db()
    assert run.evaluation.report.floor.origin == "stated"
    assert "your goal</a>" in team.member.pages.get(study.page).text


def test_people_have_no_auc_so_their_error_rate_is_not_made_a_reference(team, run):
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "kind", "metric": "roc_auc"})
    study = Sitting(team.owner, run, "humans", 20)
    study.answer(team.owner)
    assert post(team.owner, f"{study.route}close/")["study"]["metric"] == "accuracy"
    refusal = team.owner.api.post(f"/api/v1/{study.route}references/")
    assert "no probabilities" in refusal.json()["detail"]
