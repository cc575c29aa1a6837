"""The pages as plain forms. tests/browser has them with their script."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from projects.datasets.fixing import fix_labels
from projects.datasets.models import LabelFix
from projects.tallies.models import Mark
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload
from tests.tallying import answer, mark, page, start


def at(tally, path=""):
    return f"/tallies/{tally.pk}/{path}"


def test_a_reviewer_goes_from_the_run_to_a_ceiling_with_forms_alone(team, run):
    assert "Tally a sample of errors" in page(team.reviewer, run.get_absolute_url())
    pages = team.reviewer.pages
    first = pages.post(f"/runs/{run.pk}/tallies/", {"size": 2}).url
    second = pages.post(first, {"name": "<new>", "edition": 0, "version": 0}).url
    assert "<span>&lt;new&gt;</span>" in page(team.reviewer, second)
    shown = page(team.reviewer, pages.post(second, {"edition": 1, "version": 0}).url)
    assert "It holds 50% of the errors" in shown
    assert b"&lt;new&gt;" in pages.get(at(run.tallies.get(), "chart.svg")).content
    assert "2 of 2" in page(team.owner, f"/projects/{team.project.pk}/tallies/")


def test_an_old_tab_is_refused_keeps_what_was_typed_and_erases_nothing(team, tally):
    blurry, dark = (category.pk for category in tally.categories.all())
    mark(team.owner, tally, 1, "blurry", note="newer")
    mark(team.member, tally, 1, "blurry", note="theirs")
    typed = {"ticks": dark, "note": "older", "version": 0}
    refused = team.owner.pages.post(at(tally, "examples/1/"), typed).text
    assert "as “blurry”, with the note “newer”" in refused
    assert f'value="{dark}" checked' in refused
    assert ">older</textarea>" in refused
    assert 'name="version" value="1"' in refused
    assert sorted(Mark.objects.values_list("note", flat=True)) == ["newer", "theirs"]

    team.owner.pages.post(at(tally, "examples/1/"), typed | {"version": 1})
    assert sorted(Mark.objects.values_list("note", "ticks")) == [
        ("older", [dark]),
        ("theirs", [blurry]),
    ]


def test_a_teammates_mark_shows_only_after_ones_own(team, tally):
    mark(team.owner, tally, 1, "dark", note="too dim")
    mark(team.reviewer, tally, 1)
    paths = [at(tally, it) for it in ("examples/1/", "cards/?n=1", "disagreements/?n=1")]
    paths.append(f"/categories/{tally.categories.get(name='dark').pk}/")
    assert not any("too dim" in page(team.member, path) for path in paths)
    mark(team.member, tally, 1, "dark")
    assert all("too dim" in page(team.member, path) for path in paths)


def test_a_divided_sample_gives_each_their_share_and_so_does_an_extension(team, tally):
    people = [team.owner, team.member]
    team.owner.pages.post(at(tally), {"reviewers": [it.user.pk for it in people], "overlap": 20})
    assert all("(6 to go)" in page(person, at(tally)) for person in people)
    assert "(10 to go)" in page(team.reviewer, at(tally))
    team.member.pages.post(at(tally, "extend/"), {"size": 2, "part": "dev"})
    assert all("(7 to go)" in page(person, at(tally)) for person in people)
    alone = team.owner.pages.post(at(tally), {"reviewers": team.owner.user.pk, "overlap": 20})
    assert "at least two people" in alone.text


def test_settling_decides_the_count_and_leaves_marks_and_agreement_alone(team, tally):
    blurry, dark = (category.pk for category in tally.categories.all())
    mark(team.owner, tally, 1, "dark")
    mark(team.member, tally, 1, "blurry")
    before, route = answer(team.owner, tally), at(tally, "disagreements/?n=1")
    assert "Settle example 1" in page(team.owner, at(tally, "disagreements/"))
    assert team.reviewer.pages.post(route, {"ticks": blurry}).status_code == 400
    team.owner.pages.post(route, {"ticks": dark, "version": 0})
    assert "settled this in the meantime" in team.member.pages.post(route, {"ticks": blurry}).text

    after = answer(team.owner, tally)
    assert [it["categories"]["dark"]["count"] for it in (before, after)] == [0.5, 1]
    assert (after["disputed"], after["agreement"]) == ([], before["agreement"])


def test_the_grid_saves_its_tiles_but_not_over_newer_marks(team, tally):
    blurry, dark = (category.pk for category in tally.categories.all())
    assert "Save these 10" in page(team.owner, at(tally, "grid/"))
    for number in (3, 4):
        mark(team.owner, tally, number, "blurry")
    sent = {"n": [1, 2, 3, 4], "1-ticks": dark, "4-ticks": dark} | {
        f"{n}-was": "[]" for n in range(5)
    }
    assert "not the 1 with a message" in team.owner.pages.post(at(tally, "grid/"), sent).text
    saved = dict(Mark.objects.values_list("item__number", "ticks"))
    assert saved == {1: [dark], 2: [], 3: [blurry], 4: [blurry]}


def test_the_answer_says_whether_the_leader_is_clear_and_names_overlaps(team, tally):
    mark(team.owner, tally, 1, "dark", "blurry")
    mark(team.owner, tally, 2, "dark")
    shown = page(team.owner, at(tally))
    assert "“dark” leads, but not clearly" in shown
    assert "1 in both “dark” and “blurry”" in shown
    for number in range(3, 11):
        mark(team.owner, tally, number, "dark")
    assert "Fix “dark” first" in page(team.owner, at(tally))


def test_two_reviewers_who_choose_differently_make_no_overlap(team, tally):
    mark(team.owner, tally, 1, "dark")
    mark(team.member, tally, 1, "blurry")
    assert "Overlaps" not in page(team.owner, at(tally))


def test_a_later_run_is_told_what_it_fixed_and_broke(team, run, tally):
    def wrong(run):
        rows = team.owner.api.get(f"/api/v1/runs/{run.pk}/predictions/").json()["results"]
        return {row["id"] for row in rows if row["actual"] != row["predicted"]}

    for number in range(1, 8):
        mark(team.owner, tally, number, "dark")
    later = train(team, run.split, params={"max_depth": 3})
    before, after, dark = wrong(run), wrong(later), {it.row for it in tally.items.all()[:7]}
    assert at(tally, "runs/2/") in page(team.owner, later.get_absolute_url())
    shown = page(team.owner, at(tally, "runs/2/"))
    assert f"fixed {len(before - after)} of run 1's {len(before)} dev errors" in shown
    assert f"broke {len(after - before)} other" in shown
    assert f"<td>dark</td><td>{len(dark - after)} of 7</td>" in shown


def test_train_dev_is_tallied_beside_dev_under_the_same_categories(team, jobs_run):
    frame = customers().assign(part=["train", "train", "train_dev", "dev"] * 100)
    run = train(team, make_split(team, upload(team, as_csv(frame)), plan={"split_column": "part"}))
    tally = start(team.owner, run, size=4)
    post(team.owner, f"tallies/{tally.pk}/items/", {"size": 4, "part": "train_dev"})
    for number in range(1, 9):
        mark(team.owner, tally, number, "dark" if number <= 5 else "blurry")
    said = answer(team.owner, tally)
    assert said["categories"]["dark"]["share"] == 1
    assert {it["name"]: it["share"] for it in said["train_dev"]} == {"blurry": 0.75, "dark": 0.25}
    assert "Share on train-dev" in page(team.owner, at(tally))
    assert b">train-dev<" in team.owner.pages.get(at(tally, "chart.svg")).content


def test_queries_do_not_grow_with_marks(team, tally):
    def queries(path):
        with CaptureQueriesContext(connection) as made:
            page(team.owner, at(tally, path))
        return len(made)

    paths, counts = ["", "examples/1/", "cards/?n=1&n=2&n=3&n=4", "grid/", "sheet.csv"], []
    for numbers in ([1], [2, 3, 4, 5]):
        for number in numbers:
            mark(team.owner, tally, number, "dark")
            mark(team.member, tally, number, "blurry")
        counts.append([queries(path) for path in paths])
    assert counts[0] == counts[1]


def test_a_mark_is_one_write_and_reads_no_file(team, tally, django_assert_num_queries):
    tally.populations_file.storage.delete(tally.run.split.dataset.table_file.name)
    tally.populations_file.storage.delete(tally.populations_file.name)
    # The session, the user, the item, the categories, the role, and an insert in a savepoint.
    with django_assert_num_queries(8):
        reply = team.reviewer.pages.post(at(tally, "examples/1/mark/"), {"edition": 0})
    assert reply.json() == {"version": 1}
    assert "Nearest training rows" in page(team.reviewer, at(tally, "cards/?n=2"))


def test_a_tally_says_when_the_goal_has_moved_on_even_before_it_has_categories(team, run):
    tally, goals = start(team.owner, run, categories=[]), f"projects/{team.project.pk}/goals/"
    post(team.owner, goals, {"target": "left", "metric": "accuracy", "reference": 0.05})
    assert "when it was drawn" not in page(team.owner, at(tally))
    post(team.owner, goals, {"target": "left", "metric": "f1"})
    assert "metric is now F1" in page(team.owner, at(tally))
    post(team.owner, goals, {"target": "bill"})
    assert "now to predict “bill”, not “left”" in page(team.owner, at(tally))


def test_a_fixed_label_is_not_passed_off_as_the_work_of_a_later_run(team, run, tally):
    item = tally.items.first()
    fix = LabelFix(row=item.row, label=item.example.predicted, proposed_by=team.owner.user)
    fix_labels(run.split.dataset, run.split.target, [fix], by=team.owner.user)
    assert "Labels have been fixed" in page(team.owner, at(tally))
    shown = page(team.owner, at(tally, "runs/2/"))
    assert "Run 2 fixed 1 of" in shown
    assert "1 dev row has another label now" in shown
    assert f"went from {run.evaluation.dev_error:.1%} to" in shown


def test_a_name_holds_nothing_that_a_chart_cannot_draw(team, tally):
    route = f"tallies/{tally.pk}/categories/"
    assert post(team.owner, route, {"name": "too\x01\ufffebright"})["name"] == "too bright"
    assert team.owner.api.post(f"/api/v1/{route}", {"name": "\u200b"}).status_code == 400
    mark(team.owner, tally, 1, "too bright")
    assert b">too bright<" in team.owner.pages.get(at(tally, "chart.svg")).content
