from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from projects.semester.roster.actions import drop_student, restore_student
from projects.teams.actions import add_member
from tests.classroom import ROSTER

WITHOUT_BEN = "".join(line for line in ROSTER.splitlines(True) if "ben@" not in line)
CY_IN_RED = ROSTER.replace("Blue", "red")


def counts(reply):
    return {name: count for name, count in reply.items() if count}


def preview(classroom, text):
    file = SimpleUploadedFile("roster.csv", text.encode())
    return classroom.instructor.pages.post(classroom.url("roster/"), {"file": file})


def sees(person, project):
    return person.api.get(f"/api/v1/projects/{project.pk}/").status_code == 200


def test_teams_come_from_the_column_and_list_the_invited_too(classroom):
    assert counts(classroom.import_roster("email,team\nnew@example.org,Green\n"))["added"] == 1
    assert classroom.teams() == {"Red": ["ada", "ben"], "Blue": ["cy"], "Green": ["new"]}
    assert classroom.student("ada").student_number == "007"


def test_repeating_an_import_changes_nothing_and_keeps_the_links(classroom):
    text = ROSTER + "new@example.org,,,,Green\n"
    classroom.import_roster(text)
    link = classroom.student("new").invitation.link
    assert counts(classroom.import_roster(text, drop_absent=True, move=True)) == {}
    assert classroom.student("new").invitation.link == link
    assert classroom.course.projects.count() == 3


def test_a_dry_run_counts_and_changes_nothing(classroom):
    text = WITHOUT_BEN + "new@example.org,,,,Green\n"
    reply = classroom.import_roster(text, query="?dry_run=true&drop_absent=1")
    assert counts(reply) == {"added": 1, "dropped": 1, "absent": 1}
    assert classroom.teams() == {"Red": ["ada", "ben"], "Blue": ["cy"]}


def test_nobody_is_dropped_or_moved_unless_chosen(classroom):
    classroom.import_roster(WITHOUT_BEN.replace("Blue", "Red"))
    assert classroom.teams() == {"Red": ["ada", "ben"], "Blue": ["cy"]}


def test_a_moved_student_sees_the_new_team_and_not_the_old(classroom):
    assert counts(classroom.import_roster(CY_IN_RED, move=True)) == {"moved": 1}
    assert sees(classroom.cy, classroom.red)
    assert not sees(classroom.cy, classroom.blue)


def test_a_dropped_student_loses_all_access_and_their_work_stays(classroom):
    goal = classroom.red.goals.create(number=1, stored={}, by=classroom.ben.user)
    add_member(classroom.blue, "ben@example.org", "reviewer", by=classroom.instructor.user)
    assert classroom.import_roster(WITHOUT_BEN, drop_absent=True)["dropped"] == 1
    assert not sees(classroom.ben, classroom.red)
    assert not sees(classroom.ben, classroom.blue)
    assert classroom.ben.pages.get(classroom.url()).status_code == 404
    assert classroom.red.goals.get(by=classroom.ben.user) == goal


def test_a_dropped_student_who_is_back_in_the_file_is_restored_to_their_team(classroom):
    classroom.import_roster(WITHOUT_BEN, drop_absent=True)
    text = "email\nben@example.org\n"
    assert "Ben Okri was dropped, and is restored" in preview(classroom, text).text
    assert classroom.import_roster(text)["restored"] == 1
    assert classroom.import_roster(text)["restored"] == 0
    assert sees(classroom.ben, classroom.red)
    assert classroom.student("ben").student_number == "012"


def test_a_mistyped_address_does_not_drop_its_student(classroom):
    reply = classroom.import_roster(ROSTER.replace("ben@", "ben at "), drop_absent=True)
    assert (reply["dropped"], [problem["line"] for problem in reply["problems"]]) == (0, [3])


def test_hundreds_of_bad_rows_are_shown_in_the_page_with_their_lines(classroom):
    page = preview(classroom, ROSTER + "".join(f"oops {n},,,,\n" for n in range(500)))
    assert "Line 5: “oops 0”" in page.text
    assert "Line 504: “oops 499”" in page.text
    assert "messages" not in page.cookies


def test_the_preview_drops_and_moves_only_those_ticked(classroom):
    packed = preview(classroom, "email,team\ncy@example.org,Red\n").context["packed"]
    body = {"roster": packed, "drop": ["ben@example.org", "cy@example.org"]}
    classroom.instructor.pages.post(classroom.url("roster/import/"), body)
    assert classroom.teams() == {"Red": ["ada"], "Blue": ["cy"]}


def test_staff_in_the_file_are_not_made_students(classroom):
    reply = classroom.import_roster("email\nassistant@example.org\n")
    assert reply["added"] == 0
    assert "staff" in reply["problems"][0]["message"]


def test_only_an_instructor_imports(classroom):
    others = classroom.assistant, classroom.ada, classroom.outsider
    statuses = [classroom.send_roster(ROSTER, by=it, dry_run=True).status_code for it in others]
    assert statuses == [403, 403, 404]


def test_the_pages_take_no_more_queries_for_a_larger_class(classroom):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for page in ("roster/", "teams/", "links/", "staff/"):
                assert classroom.instructor.pages.get(classroom.url(page)).status_code == 200
        return len(made)

    few = queries()
    classroom.import_roster("email,team\n" + "".join(f"s{n}@x.org,T{n // 4}\n" for n in range(60)))
    assert queries() == few


def test_a_dropped_student_is_told_once(classroom, jobs_run, settings, mailoutbox):
    settings.MAIL_CONFIGURED = True
    notice, teacher = "no longer on the roster of Machine Learning", classroom.instructor.user
    for _ in range(2):
        drop_student(classroom.student("ada"), by=teacher)
    assert [it.to for it in mailoutbox if notice in it.subject] == [["ada@example.org"]]
    assert notice in classroom.ada.pages.get("/").text
    assert notice not in classroom.ben.pages.get("/").text
    restore_student(classroom.student("ada"), by=teacher)
    assert notice not in classroom.ada.pages.get("/").text
