from types import SimpleNamespace

from tests import tallying
from tests.examples import customers
from tests.reviewing import DIAGNOSIS, hand_in, overfit, review, text, work_url
from tests.scenes import post, train
from tests.tallying import page


def ticks(submission):
    return {check.title: check.met for check in submission.snapshot.checklist}


def test_rescoring_marking_and_deleting_leave_a_snapshot_as_it_was(classroom, plan, red_run):
    ada, red = classroom.ada, classroom.red
    tally = tallying.start(ada, red_run)
    tallying.mark(ada, tally, 1, "blurry")
    made = hand_in(ada, red, plan.error, run=red_run.pk, tally=tally.pk, **DIAGNOSIS)

    def seen():
        shown = page(classroom.instructor, made.get_absolute_url())
        return [it for it in shown.partition("<main")[2].split("<") if "csrf" not in it]

    seen()  # The first view also shows messages that were waiting.
    before = seen()
    tallying.mark(ada, tally, 2, "dark")
    post(ada, f"projects/{red.pk}/goals/", {"target": "left", "metric": "f1", "reason": "Rare."})
    assert seen() == before
    red_run.delete()
    assert seen() == before
    assert "blurry" in "".join(before)
    assert ada.pages.get(f"/submissions/{made.pk}/charts/ladder.svg").status_code == 200


def test_resubmitting_keeps_the_history_and_shows_what_changed(classroom, plan, red_run):
    ada, red = classroom.ada, classroom.red
    first = hand_in(ada, red, plan.baseline, run=red_run.pk, reasoning="Kept.\nIt is fine.")
    pruned = train(SimpleNamespace(owner=ada), red_run.split, params={"max_depth": 3})
    second = hand_in(classroom.ben, red, plan.baseline, run=pruned.pk, reasoning="Kept.\nPruned.")
    assert (first.version, second.version) == (1, 2)
    assert "It is fine." in page(ada, first.get_absolute_url())
    newest = page(classroom.instructor, work_url(red, plan.baseline))
    assert "<del>It is fine.</del> <ins>Pruned.</ins>" in newest
    assert "max_depth 3</ins>" in newest


def test_a_second_click_makes_no_version_and_undoes_no_approval(classroom, plan, red_run):
    hand_in(classroom.ada, classroom.red, plan.baseline, run=red_run.pk)
    review(classroom.assistant, classroom.red, plan.baseline, "approved")
    again = hand_in(classroom.ada, classroom.red, plan.baseline, run=red_run.pk)
    assert (again.version, again.state) == (1, "approved")


def test_checklists_are_ticked_from_evidence(classroom, plan, red_run):
    ada, red = classroom.ada, classroom.red
    tally = tallying.start(ada, red_run)
    fields = {"run": red_run.pk, "tally": tally.pk, **DIAGNOSIS}
    errors = tally.items.count()
    assert errors < 100
    for number in range(1, errors):
        tallying.mark(ada, tally, number)
    assert set(ticks(hand_in(ada, red, plan.error, **fields)).values()) == {False}
    tallying.mark(ada, tally, errors)
    assert set(ticks(hand_in(ada, red, plan.error, **fields)).values()) == {True}

    assert ticks(hand_in(ada, red, plan.baseline, run=red_run.pk))["Beats guessing"]
    assert not ticks(hand_in(ada, red, plan.improvement, **fields))["Beats the baselines"]
    assert not ticks(hand_in(ada, red, plan.final, run=red_run.pk))["Test looked at once"]
    post(ada, f"runs/{red_run.pk}/test-looks/")
    post(ada, f"runs/{red_run.pk}/deployments/")
    assert all(ticks(hand_in(ada, red, plan.final, run=red_run.pk)).values())


def test_a_leak_is_unticked_until_the_run_leaves_it_out(classroom, plan, jobs_run):
    ada, red, frame = classroom.ada, classroom.red, customers()
    run = overfit(ada, red, frame.assign(refund=frame["left"].map({"yes": "paid", "no": "none"})))
    assert not ticks(hand_in(ada, red, plan.baseline, run=run.pk))["No leak"]
    clean = train(SimpleNamespace(owner=ada), run.split, drop=["refund"])
    assert ticks(hand_in(ada, red, plan.baseline, run=clean.pk))["No leak"]


def test_the_first_milestone_asks_which_approach_fits(classroom, plan):
    url = work_url(classroom.red, plan.problem, "submit/")
    refused = classroom.ada.pages.post(url, {"reasoning": "Typed with care.", "next_step": "Go."})
    assert "Typed with care." in text(refused)
    assert not classroom.red.submissions.exists()
    answers = {"approach": "transfer", "transfer": ["same-input", "features-apply"]}
    made = hand_in(classroom.ada, classroom.red, plan.problem, **answers)
    assert made.snapshot.approach.unmet == ["It learnt from far more data than we have"]
    assert "not all its conditions hold" in page(classroom.assistant, made.get_absolute_url())
    assert text(classroom.ada.pages.get(url)).count(" checked>") == 3


def test_markdown_is_drawn_and_markup_stays_text(classroom, plan):
    written = "**Bold** <b>x < y</b> [link](javascript:void(0)) ![picture](/healthz)"
    made = hand_in(classroom.ada, classroom.red, plan.data, reasoning=written)
    shown = page(classroom.instructor, made.get_absolute_url())
    assert "<strong>Bold</strong> &lt;b&gt;x &lt; y&lt;/b&gt;" in shown
    assert 'href="javascript' not in shown
    assert 'src="/healthz"' not in shown


def test_a_preview_submits_nothing(classroom, plan):
    body = {"reasoning": "*Draft*", "next_step": "Go.", "check": ""}
    shown = classroom.ada.pages.post(work_url(classroom.red, plan.data, "submit/"), body)
    assert "<em>Draft</em>" in text(shown)
    assert not classroom.red.submissions.exists()


def test_only_the_team_submits_and_only_its_own_runs(classroom, plan, red_run):
    body = {"reasoning": "Ours.", "next_step": "Go.", "run": red_run.pk}
    red, blue = (work_url(it, plan.baseline, "submit/") for it in (classroom.red, classroom.blue))
    assert classroom.cy.pages.post(red, body).status_code == 404
    assert classroom.instructor.pages.post(red, body).status_code == 403
    assert "needs a finished run" in text(classroom.cy.pages.post(blue, body))
    assert not plan.baseline.submissions.exists()


def test_the_checklist_follows_the_chosen_run_before_anything_is_written(classroom, plan, red_run):
    train(SimpleNamespace(owner=classroom.ada), red_run.split, hypothesis="Pruning will help.")
    url = work_url(classroom.red, plan.improvement, "submit/")
    assert "Pruning will help." in page(classroom.ada, url)
    assert "Run 1 has none." in text(
        classroom.ada.pages.post(url, {"run": red_run.pk, "check": ""})
    )
