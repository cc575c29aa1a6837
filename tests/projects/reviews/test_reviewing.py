import pytest

from projects.reviews.models import PeerReview
from tests.reviewing import hand_in, review, text, work_url
from tests.tallying import page


@pytest.fixture
def red(classroom, plan):
    return hand_in(classroom.ada, classroom.red, plan.data, reasoning="Red's own words.")


def say(person, submission, words, **more):
    body = {"part": "reasoning", "text": words, **more}
    return person.pages.post(f"/submissions/{submission.pk}/comments/", body)


def test_a_thread_is_read_and_answered_by_the_team_and_by_no_other(classroom, red):
    say(classroom.assistant, red, "Which source?")
    say(classroom.ben, red, "The registry.", thread=red.comments.get().pk, part="goal")
    threads = classroom.ada.pages.get(red.get_absolute_url()).context["threads"]
    assert [[it.text for it in one] for one in threads["reasoning"]] == [
        ["Which source?", "The registry."]
    ]
    assert say(classroom.cy, red, "Hello.").status_code == 404
    assert classroom.cy.pages.get(red.get_absolute_url()).status_code == 404
    assert say(classroom.ada, red, "  ").status_code == 400


def test_a_saved_comment_is_offered_for_the_next_team_to_staff_alone(classroom, plan, red):
    say(classroom.assistant, red, "Quote the interval.", keep="on")
    blue = hand_in(classroom.cy, classroom.blue, plan.data)
    assert "Quote the interval." in page(classroom.instructor, blue.get_absolute_url())
    assert "Quote the interval." not in page(classroom.cy, blue.get_absolute_url())
    assert say(classroom.cy, blue, "Mine.", keep="on").status_code == 403


def test_a_request_for_changes_says_what_and_returns_to_what_is_due(classroom, plan, red):
    staff, team = classroom.assistant, classroom.red
    assert "Say what to change" in text(review(staff, team, plan.data, "changes"))
    review(staff, team, plan.data, "changes", message="Name the source.")
    assert "changes requested" in page(classroom.ben, "/")
    assert "Name the source." in page(classroom.ben, work_url(team, plan.data, "submit/"))
    assert review(classroom.ada, team, plan.data, "approved").status_code == 403


def test_nobody_approves_a_version_that_they_have_not_seen(classroom, plan, red):
    newer = hand_in(classroom.ada, classroom.red, plan.data, reasoning="Rewritten.")
    refused = review(classroom.assistant, classroom.red, plan.data, "approved", page="versions/1/")
    assert "newer version" in text(refused)
    assert not newer.decisions.exists()
    assert not red.decisions.exists()


def test_the_next_team_is_one_that_waits_and_is_the_reviewers_own(classroom, plan, red):
    def following(person):
        return person.pages.get(red.get_absolute_url()).context["following"]

    hand_in(classroom.cy, classroom.blue, plan.data)
    classroom.course.staff.get(role="assistant").teams.set([classroom.red])
    assert following(classroom.instructor) == work_url(classroom.blue, plan.data)
    assert following(classroom.assistant) == ""
    review(classroom.instructor, classroom.blue, plan.data, "approved")
    assert following(classroom.instructor) == ""


def test_a_peer_gets_the_snapshot_and_its_own_threads_and_nothing_else(classroom, plan, red):
    cy, assign = classroom.cy, f"/milestones/{plan.data.pk}/peers/"
    assert classroom.instructor.pages.post(assign).status_code == 400
    hand_in(cy, classroom.blue, plan.data)
    say(classroom.assistant, red, "For Red only.")
    review(classroom.instructor, classroom.red, plan.data, "changes", message="Also for Red.")
    for _ in range(2):
        classroom.instructor.pages.post(assign)
    assert PeerReview.objects.count() == 2
    link = classroom.blue.peer_reviews.get().get_absolute_url()
    assert link in page(cy, classroom.url())

    say(cy, red, "From a peer.")
    say(classroom.ada, red, "Thank you.", thread=red.comments.last().pk)
    shown = page(cy, link)
    assert all(it in shown for it in ("Red's own words.", "From a peer.", "Thank you."))
    assert "for red" not in shown.lower()
    assert say(cy, red, "Me too.", thread=red.comments.first().pk).status_code == 400
    for path in (red.get_absolute_url(), classroom.red.get_absolute_url()):
        assert cy.pages.get(path).status_code == 404
    assert classroom.ada.pages.get(link).status_code == 404

    classroom.instructor.pages.post(assign, {"end": ""})
    assert cy.pages.get(link).status_code == say(cy, red, "Late.").status_code == 404
    assert "From a peer." in page(classroom.ada, red.get_absolute_url())


def test_a_peer_review_is_announced_and_due_until_the_team_has_commented(classroom, plan, red):
    cy = classroom.cy
    hand_in(cy, classroom.blue, plan.data)
    classroom.instructor.pages.post(f"/milestones/{plan.data.pk}/peers/")
    link = classroom.blue.peer_reviews.get().get_absolute_url()
    assert cy.user.notifications.filter(link=link).count() == 1
    assert link in page(cy, "/")
    assert "has commented" not in page(cy, classroom.url())
    assert "0 of 2 teams have commented" in page(classroom.instructor, plan.data.get_absolute_url())
    say(cy, red, "From a peer.")
    assert "1 of 2 teams has commented" in page(classroom.instructor, plan.data.get_absolute_url())
    assert link not in page(cy, "/")
    assert "has commented" in page(cy, classroom.url())


def test_an_archived_course_can_be_read_and_not_changed(classroom, plan, red):
    classroom.course.archived = True
    classroom.course.save()
    teacher, team = classroom.instructor, classroom.red
    assert "Red's own words." in page(teacher, red.get_absolute_url())
    replies = [
        say(teacher, red, "Late."),
        review(teacher, team, plan.data, "approved"),
        teacher.pages.post(work_url(team, plan.data, "extend/"), {"due": "2040-01-01T09:00"}),
        teacher.pages.post(f"/milestones/{plan.data.pk}/release/"),
        classroom.ada.pages.post(work_url(team, plan.data, "submit/")),
    ]
    assert {reply.status_code for reply in replies} == {403}
