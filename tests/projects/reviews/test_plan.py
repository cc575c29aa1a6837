from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from projects.reviews.deadlines import due_of
from projects.semester.copying import copy_course
from tests.reviewing import hand_in, review, text, work_url
from tests.tallying import page


def start(classroom, first="2031-01-13", last="2031-04-21", by=None):
    body = {"start": first, "end": last}
    return (by or classroom.instructor).pages.post(classroom.url("milestones/"), body)


def edit(classroom, milestone, rubric=None, **fields):
    lines = milestone.criteria.values_list("id", "title", "points") if rubric is None else rubric
    body = {"title": milestone.title, "due": "2031-03-01T23:59", **fields}
    body |= {"form-TOTAL_FORMS": len(lines), "form-INITIAL_FORMS": 0}
    for at, line in enumerate(lines):
        body |= {f"form-{at}-{k}": v for k, v in zip(("id", "title", "points"), line, strict=True)}
    return classroom.instructor.pages.post(f"/milestones/{milestone.pk}/edit/", body)


def move(milestone, **by):
    milestone.due = timezone.now() + timedelta(**by)
    milestone.save()


def test_the_ready_plan_ends_each_milestone_at_local_midnight_across_a_change_of_clocks(classroom):
    start(classroom)
    dues = [it.due for it in classroom.course.milestones.all()]
    assert len(dues) == 7
    assert dues[0] == datetime(2031, 1, 28, 4, 59, tzinfo=UTC)
    assert dues[-1] == datetime(2031, 4, 22, 3, 59, tzinfo=UTC)


def test_the_plan_is_made_once_by_an_instructor_and_needs_room(classroom):
    assert "at least 14 days" in text(start(classroom, last="2031-01-12"))
    assert start(classroom, by=classroom.assistant).status_code == 403
    start(classroom)
    assert "has milestones already" in text(start(classroom))
    assert classroom.course.milestones.count() == 7


def test_a_deadline_is_entered_and_shown_in_the_courses_zone_with_its_name(classroom, plan):
    edit(classroom, plan.final, due="2031-07-01T00:00")
    plan.final.refresh_from_db()
    assert plan.final.due == datetime(2031, 7, 1, 4, tzinfo=UTC)
    assert "Tue 1 Jul 2031, 00:00 EDT" in page(classroom.ada, classroom.url())
    form = page(classroom.instructor, f"/milestones/{plan.final.pk}/edit/")
    assert 'value="2031-07-01T00:00"' in form


def test_an_hour_that_the_clocks_skip_is_refused(classroom, plan):
    assert "America/New_York; it may be ambiguous" in text(
        edit(classroom, plan.final, due="2031-03-09T02:30")
    )


def test_students_see_what_is_due_wherever_they_land(classroom, plan):
    for path in ("/", classroom.url(), classroom.red.get_absolute_url()):
        due = page(classroom.ada, path).partition('id="due"')[2].partition("</section>")[0]
        assert "Problem and goal" in due
        assert "23:59 EST" in due or "23:59 EDT" in due


def test_lateness_follows_the_deadline_as_it_is_now(classroom, plan):
    move(plan.data, days=-1)
    assert due_of(classroom.red, plan.data).state == "overdue"
    hand_in(classroom.ada, classroom.red, plan.data)
    assert due_of(classroom.red, plan.data).late
    move(plan.data, seconds=-20)
    assert not due_of(classroom.red, plan.data).late, "a deadline lasts to the end of its minute"


def test_an_extension_is_for_one_team_and_can_be_withdrawn(classroom, plan):
    move(plan.data, days=-1)
    url = work_url(classroom.red, plan.data, "extend/")
    assert classroom.ada.pages.post(url, {"due": "2040-01-01T09:00"}).status_code == 403
    assert classroom.assistant.pages.post(url, {"due": "2020-01-01T09:00"}).status_code == 400
    classroom.assistant.pages.post(url, {"due": "2040-01-01T09:00"})
    assert due_of(classroom.red, plan.data).deadline == datetime(2040, 1, 1, 14, tzinfo=UTC)
    assert due_of(classroom.blue, plan.data).late
    classroom.assistant.pages.post(url, {"withdraw": ""})
    assert due_of(classroom.red, plan.data).late


@pytest.mark.parametrize(("asked", "late"), [(True, False), (False, True)])
def test_a_version_after_the_deadline_is_late_unless_it_was_asked_for(classroom, plan, asked, late):
    hand_in(classroom.ada, classroom.red, plan.data)
    classroom.red.submissions.update(handed_in=timezone.now() - timedelta(days=2))
    move(plan.data, days=-1)
    if asked:
        review(classroom.assistant, classroom.red, plan.data, "changes", message="More.")
    hand_in(classroom.ada, classroom.red, plan.data, reasoning="More.")
    assert due_of(classroom.red, plan.data).late is late


def test_draft_scores_follow_an_edited_rubric(classroom, plan):
    first, second, _ = plan.data.criteria.all()
    review(classroom.assistant, classroom.red, plan.data, scores=(3, 2, 1))
    edit(classroom, plan.data, [(first.pk, "Reworded", 3), (second.pk, "", 4), ("", "New", 6)])
    assert list(plan.data.criteria.values_list("title", "points")) == [("Reworded", 3), ("New", 6)]
    assert classroom.red.grades.get().draft.scores == {first.pk: 3}


def test_after_a_release_the_rubric_keeps_its_points_and_the_milestone_stays(classroom, plan):
    review(classroom.instructor, classroom.red, plan.data, "release", (3, 2, 1))
    assert "must keep its lines" in text(edit(classroom, plan.data, [("", "All", 100)]))
    assert edit(classroom, plan.data, title="Data").status_code == 302
    assert edit(classroom, plan.data, remove="").status_code == 400
    assert edit(classroom, plan.final, remove="").status_code == 302
    assert classroom.course.milestones.count() == 6


def test_a_copy_has_the_plan_at_the_same_local_times_and_none_of_the_work(classroom):
    start(classroom)
    hand_in(classroom.ada, classroom.red, classroom.course.milestones.all()[1])
    classroom.course.saved_comments.create(text="Quote the interval.")
    classroom.course.milestones.update(peer_review=True)
    by = classroom.instructor.user
    new = copy_course(classroom.course, "Autumn", shift=timedelta(weeks=26), archive=False, by=by)
    assert new.milestones.first().due == datetime(2031, 7, 29, 3, 59, tzinfo=UTC)
    assert [it.criteria.count() for it in new.milestones.all()] == [3, 3, 2, 3, 3, 3, 3]
    assert not new.milestones.filter(submissions__isnull=False).exists()
    assert not new.milestones.filter(peer_review=True).exists()
    assert new.saved_comments.count() == 1
    assert classroom.course.milestones.count() == 7
