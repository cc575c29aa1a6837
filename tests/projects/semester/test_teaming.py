import re

import pytest

from projects.courses.models import Course


@pytest.fixture
def newcomer(classroom):
    classroom.import_roster("email\nstranger@example.org\n")
    return classroom.outsider.pages


@pytest.fixture
def self_formed(classroom):
    classroom.course.enrolments.update(chose_team=True)


def configure(classroom, **fields):
    Course.objects.filter(pk=classroom.course.pk).update(**fields)


def join(classroom, student, team):
    return student.post(classroom.url(f"teams/{team.pk}/join/"))


def test_a_student_starts_a_team_and_gets_its_project(classroom, newcomer):
    assert "already" in newcomer.post(classroom.url("teams/"), {"name": " RED "}).text
    newcomer.post(classroom.url("teams/"), {"name": "Green"})
    assert newcomer.get("/").context["projects"].get().name == "Green"
    assert "You are in “Green” already" in join(classroom, newcomer, classroom.blue).text


def test_a_full_team_takes_no_more_but_staff_may_add_to_it(classroom, self_formed, newcomer):
    configure(classroom, team_size_limit=2)
    assert "is full" in join(classroom, newcomer, classroom.red).text
    page = f"/students/{classroom.student('stranger').pk}/"
    classroom.instructor.pages.post(page, {"team": classroom.red.pk})
    assert classroom.teams()["Red"] == ["ada", "ben", "stranger"]


def test_a_team_from_the_roster_can_be_neither_joined_nor_left(classroom, newcomer):
    assert "set by the staff" in join(classroom, newcomer, classroom.blue).text
    assert classroom.cy.pages.post(classroom.url("teams/leave/")).status_code == 400
    assert classroom.teams()["Blue"] == ["cy"]


def test_a_student_joins_a_team_that_has_room(classroom, self_formed, newcomer):
    join(classroom, newcomer, classroom.blue)
    assert newcomer.get(classroom.blue.get_absolute_url()).status_code == 200


def test_students_cannot_choose_when_the_staff_make_the_teams(classroom, newcomer):
    configure(classroom, students_form_teams=False)
    assert join(classroom, newcomer, classroom.blue).status_code == 403
    assert newcomer.post(classroom.url("teams/"), {"name": "Green"}).status_code == 403


def test_an_untouched_team_goes_with_its_last_member(classroom, self_formed):
    classroom.cy.pages.post(classroom.url("teams/leave/"))
    assert list(classroom.teams()) == ["Red"]


def test_a_team_with_work_can_be_neither_left_nor_removed(classroom, self_formed):
    classroom.blue.datasets.create(number=1, name="ours.csv")
    assert classroom.cy.pages.post(classroom.url("teams/leave/")).status_code == 400
    classroom.instructor.pages.post(f"/students/{classroom.student('cy').pk}/", {"drop": ""})
    removal = classroom.instructor.pages.post(classroom.url(f"teams/{classroom.blue.pk}/remove/"))
    assert "has work in it" in removal.text


def test_a_teams_members_cannot_be_changed_from_inside_its_project(classroom):
    route = f"/api/v1/projects/{classroom.red.pk}/members/"
    body = {"email": "cy@example.org", "role": "member"}
    assert classroom.ada.api.post(route, body).status_code == 403
    assert classroom.instructor.api.post(route, body).status_code == 400
    own = classroom.red.memberships.get(user=classroom.ada.user)
    assert classroom.ada.pages.post(f"/members/{own.pk}/remove/").status_code == 400


def test_students_describe_their_project_and_only_an_instructor_renames_it(classroom):
    page = f"/projects/{classroom.red.pk}/edit/"
    classroom.ada.pages.post(page, {"name": "Crimson", "about": "Churn"})
    classroom.red.refresh_from_db()
    assert (classroom.red.name, classroom.red.about) == ("Red", "Churn")
    assert "already" in classroom.instructor.pages.post(page, {"name": "blue"}).text


def test_students_do_not_see_other_teams_addresses(classroom):
    classroom.import_roster("email,team\nnameless@example.org,Blue\n")
    assert "nameless@" not in classroom.ada.pages.get(classroom.url("teams/")).text
    assert classroom.ada.api.get(f"/api/v1{classroom.url('teams/')}").status_code == 403


def test_numbered_teams_are_listed_in_the_order_of_their_numbers(classroom):
    classroom.import_roster("email,team\n" + "".join(f"s{n}@x.org,Team {n}\n" for n in (10, 2, 1)))
    assistant = classroom.course.staff.get(role="assistant")
    student = f"/students/{classroom.student('ada').pk}/"
    for page in classroom.url(), classroom.url("teams/"), student, f"/staff/{assistant.pk}/":
        shown = re.findall(r"Team (\d+)", classroom.instructor.pages.get(page).text)
        assert list(dict.fromkeys(shown)) == ["1", "2", "10"], page
