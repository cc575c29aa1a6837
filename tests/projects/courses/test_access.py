import pytest
from django.core.exceptions import PermissionDenied

from projects.teams.access import may, require
from projects.teams.actions import add_member, create_project
from projects.teams.models import Project


def seen_by(person):
    return sorted(Project.objects.visible_to(person.user).values_list("name", flat=True))


def test_only_an_instructors_account_makes_a_course(classroom):
    body = {"name": "Vision", "time_zone": "Europe/Oslo"}
    made = classroom.instructor.api.post("/api/v1/courses/", body)
    assert (made.status_code, made.json()["time_zone"]) == (201, "Europe/Oslo")
    assert classroom.assistant.api.post("/api/v1/courses/", body).status_code == 403
    assert classroom.ada.pages.post("/courses/new/", body).status_code == 403


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../../etc/passwd", ""])
def test_an_unknown_time_zone_is_refused_by_name(classroom, zone):
    reply = classroom.instructor.api.post("/api/v1/courses/", {"name": "V", "time_zone": zone})
    assert (reply.status_code, list(reply.json())) == (400, ["time_zone"])


def test_staff_see_every_team_and_students_their_own(classroom):
    create_project("Private", by=classroom.outsider.user)
    assert seen_by(classroom.instructor) == seen_by(classroom.assistant) == ["Blue", "Red"]
    assert (seen_by(classroom.ada), seen_by(classroom.outsider)) == (["Red"], ["Private"])


def test_an_assistant_with_teams_of_their_own_sees_only_those(classroom):
    post = classroom.course.staff.get(role="assistant")
    classroom.instructor.pages.post(f"/staff/{post.pk}/", {"teams": [classroom.blue.pk]})
    assert seen_by(classroom.assistant) == ["Blue"]
    assert not may(classroom.assistant.user, classroom.red, "supervise")
    assert "ada@example.org" not in classroom.assistant.pages.get(classroom.url("roster/")).text


def test_a_project_seen_for_two_reasons_comes_once_in_one_query(
    classroom, django_assert_num_queries
):
    classroom.course.staff.get(role="assistant").teams.set([classroom.red, classroom.blue])
    add_member(classroom.red, "assistant@example.org", "reviewer", by=classroom.instructor.user)
    with django_assert_num_queries(1):
        assert seen_by(classroom.assistant) == ["Blue", "Red"]


def test_staff_review_and_students_edit(classroom):
    rights = {
        name: [
            right
            for right in ("review", "edit", "own", "supervise")
            if may(getattr(classroom, name).user, classroom.red, right)
        ]
        for name in ("instructor", "assistant", "ada", "cy")
    }
    assert rights == {
        "instructor": ["review", "own", "supervise"],
        "assistant": ["review", "supervise"],
        "ada": ["review", "edit"],
        "cy": [],
    }


def test_an_archived_course_is_read_only_for_everyone_until_reopened(classroom):
    teacher = classroom.instructor
    teacher.pages.post(classroom.url("archive/"))
    for person, right in ((classroom.ada, "edit"), (teacher, "review"), (teacher, "own")):
        with pytest.raises(PermissionDenied, match="archived"):
            require(person.user, Project.objects.get(name="Red"), right)
    assert classroom.send_roster("email\nnew@example.org\n").status_code == 403
    assert classroom.cy.pages.post(classroom.url("teams/leave/")).status_code == 403
    assert classroom.ada.pages.get(classroom.red.get_absolute_url()).status_code == 200
    teacher.pages.post(classroom.url("archive/"), {"reopen": ""})
    assert may(classroom.ada.user, Project.objects.get(name="Red"), "edit")


@pytest.mark.parametrize(
    ("page", "statuses"),
    [
        ("", [200, 200, 200, 404]),
        ("teams/", [200, 200, 200, 404]),
        ("task/", [200, 200, 200, 404]),
        ("roster/", [200, 200, 403, 404]),
        ("staff/", [200, 200, 403, 404]),
        ("links/", [200, 403, 403, 404]),
        ("links.csv", [200, 403, 403, 404]),
        ("settings/", [200, 403, 403, 404]),
        ("copy/", [200, 403, 403, 404]),
        ("task/new/", [200, 403, 403, 404]),
    ],
)
def test_who_may_open_each_page(classroom, page, statuses):
    people = classroom.instructor, classroom.assistant, classroom.ada, classroom.outsider
    assert [person.pages.get(classroom.url(page)).status_code for person in people] == statuses


def test_home_lists_courses_and_leaves_out_the_teams_that_staff_review(classroom):
    homes = [person.pages.get("/").context for person in (classroom.instructor, classroom.ada)]
    assert [list(home["courses"]) for home in homes] == [[classroom.course]] * 2
    assert [list(home["projects"]) for home in homes] == [[], [classroom.red]]
