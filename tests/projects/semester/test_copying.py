from projects.courses.models import Course


def test_next_semester_has_the_settings_and_none_of_the_class(classroom):
    Course.objects.update(team_size_limit=3, hide_verdicts=True)
    body = {"name": "Next year", "weeks": 52, "archive": "on"}
    classroom.instructor.pages.post(classroom.url("copy/"), body)
    new, old = Course.objects.all()
    assert (new.name, new.time_zone) == ("Next year", "America/New_York")
    assert (new.team_size_limit, new.hide_verdicts) == (3, True)
    assert (new.archived, old.archived) == (False, True)
    assert [post.user for post in new.staff.all()] == [classroom.instructor.user]
    assert (new.enrolments.count(), new.projects.count(), old.projects.count()) == (0, 0, 2)
