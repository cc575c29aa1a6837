from pytest import approx

from tests.scenes import post
from tests.tallying import answer, mark, page


def change(person, tally, category, **fields):
    return person.pages.post(f"/categories/{tally.categories.get(name=category).pk}/", fields)


def test_renaming_keeps_the_count_and_a_taken_name_is_refused(team, tally):
    mark(team.owner, tally, 1, "blurry")
    assert "“dark” already" in change(team.reviewer, tally, "blurry", name=" DARK").text
    change(team.reviewer, tally, "blurry", name="out of focus")
    assert answer(team.owner, tally)["categories"]["out of focus"]["count"] == 1


def test_merging_counts_an_example_once_and_a_page_from_before_still_saves(team, tally):
    blurry, dark = tally.categories.all()
    for number, names in enumerate([["blurry"], ["dark"], ["blurry", "dark"], []], 1):
        mark(team.owner, tally, number, *names)
    change(team.member, tally, "dark", into=blurry.pk)
    old_page = {"ticks": dark.pk, "version": 0, "edition": 0}
    assert (
        team.owner.pages.post(f"/tallies/{tally.pk}/examples/5/mark/", old_page).status_code == 200
    )
    counts = {name: it["count"] for name, it in answer(team.owner, tally)["categories"].items()}
    assert counts == {"blurry": 4}


def test_a_category_can_be_removed_once_no_current_mark_ticks_it(team, tally):
    dark = tally.categories.get(name="dark").pk
    mark(team.member, tally, 1, "dark")
    assert "is ticked on 1 example" in change(team.owner, tally, "dark", remove="").text
    mark(team.member, tally, 1)
    change(team.owner, tally, "dark", remove="")
    assert list(answer(team.owner, tally)["categories"]) == ["blurry"]

    late = team.member.pages.post(
        f"/tallies/{tally.pk}/examples/2/", {"ticks": dark, "note": "mine"}
    )
    assert "has been removed" in late.text
    assert ">mine</textarea>" in late.text


def test_a_category_added_midway_counts_only_the_examples_checked_for_it(team, tally):
    for number in (1, 2, 3):
        mark(team.owner, tally, number, "dark")
    post(team.member, f"tallies/{tally.pk}/categories/", {"name": "tilted"})
    mark(team.owner, tally, 4, "tilted")
    mark(team.owner, tally, 5)
    assert answer(team.owner, tally)["categories"]["tilted"]["share"] == approx(1 / 2)
    assert "Second pass for newer categories (3)" in page(team.owner, tally.get_absolute_url())
    assert team.owner.pages.get(f"/tallies/{tally.pk}/resume/?again=1").url.endswith("/1/?again=1")

    for number in (1, 2, 3):
        mark(team.owner, tally, number, "dark")
    assert answer(team.owner, tally)["categories"]["tilted"]["share"] == approx(1 / 5)
    assert "Second pass" not in page(team.owner, tally.get_absolute_url())


def test_a_category_becomes_a_next_step_with_an_owner(team, tally):
    home = team.project.get_absolute_url()
    change(team.reviewer, tally, "dark", text="Brighten", owner=team.outsider.user.pk)
    change(team.reviewer, tally, "dark", text="Brighten <all>", owner=team.member.user.pk)
    step = team.project.next_steps.get()
    assert step.owner == team.member.user
    assert "Brighten &lt;all&gt;" in page(team.owner, home)
    assert "Its examples" in page(team.owner, step.link)

    route = f"/next-steps/{step.pk}/"
    assert team.outsider.pages.post(route, {"done": ""}).status_code == 404
    assert team.reviewer.pages.post(route, {"remove": ""}).status_code == 403
    team.member.pages.post(route, {"done": ""})
    assert "<s>Brighten" in page(team.owner, home)
    team.member.pages.post(route, {"remove": ""})
    assert not team.project.next_steps.exists()
