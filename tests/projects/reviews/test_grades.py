import csv
import io

import openpyxl

from projects.semester.teaming import move_student
from tests.reviewing import hand_in, review, text, work_url
from tests.tallying import page


def gradebook(classroom, by=None, column="Data and split (of 10)"):
    route = f"/api/v1{classroom.url('gradebook.csv')}"
    reply = (by or classroom.instructor).api.get(route, headers={"Accept": "text/csv"})
    rows = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
    return {row["Email"].split("@")[0]: row[column] for row in rows}


def adjust(classroom, name, points, reason):
    pk = classroom.student(name).pk
    return {f"adjust_{pk}": points, f"reason_{pk}": reason}


def test_a_draft_is_hidden_until_an_instructor_releases_it_to_every_member(classroom, plan):
    red, url = classroom.red, work_url(classroom.red, plan.data)
    hand_in(classroom.ada, red, plan.data)
    review(classroom.assistant, red, plan.data, scores=(2.75, 4, 1), message="Not sent yet.")
    for path in (url, classroom.url(), f"/projects/{red.pk}/milestones/"):
        assert not any(it in page(classroom.ben, path) for it in ("2.75", "7.75", "Not sent"))
    assert review(classroom.assistant, red, plan.data, "release", (3, 4, 3)).status_code == 403
    assert gradebook(classroom) == {"ada": "", "ben": "", "cy": ""}

    classroom.instructor.pages.post(f"/milestones/{plan.data.pk}/release/")
    assert "Your grade: 7.75 of 10" in page(classroom.ben, url)
    assert gradebook(classroom) == {"ada": "7.75", "ben": "7.75", "cy": ""}

    review(classroom.assistant, red, plan.data, scores=(0.25, 4, 1))
    assert "0.25" not in page(classroom.ben, url)
    assert gradebook(classroom)["ben"] == "7.75"


def test_work_that_was_approved_without_a_grade_is_pointed_out(classroom, plan):
    teacher, milestone = classroom.instructor, plan.data.get_absolute_url()
    hand_in(classroom.ada, classroom.red, plan.data)
    assert "not graded" not in page(teacher, milestone)
    review(teacher, classroom.red, plan.data, "approved")
    assert "not graded" in page(teacher, milestone)
    review(teacher, classroom.red, plan.data, scores=(3, 4, 1))
    assert "not graded" not in page(teacher, milestone)


def test_an_adjustment_is_private_needs_a_reason_and_is_logged(classroom, plan):
    teacher, red, url = classroom.instructor, classroom.red, work_url(classroom.red, plan.data)
    refused = review(teacher, red, plan.data, scores=(3, 4, 1), **adjust(classroom, "ben", -2, ""))
    assert "Say why Ben Okri" in text(refused)
    review(classroom.assistant, red, plan.data, scores=(3, 4, 1))
    review(teacher, red, plan.data, "release", (3, 4, 2), **adjust(classroom, "ben", -2, "Absent"))
    assert gradebook(classroom) == {"ada": "9.0", "ben": "7.0", "cy": ""}
    assert "Absent" in page(classroom.ben, url)
    assert "Absent" not in page(classroom.ada, url)
    assert [(it.by, it.text) for it in red.grades.get().changes.all()][1:] == [
        (teacher.user, "Each finding is fixed or explained: 1 → 2; Ben Okri: none → -2 (Absent)"),
        (teacher.user, "Released 9 of 10"),
    ]


def test_scores_must_fit_the_rubric_and_fill_it_before_a_release(classroom, plan):
    teacher, red = classroom.instructor, classroom.red
    assert "takes 0 to 3 points" in text(review(teacher, red, plan.data, scores=(30,)))
    assert "Enter a number" in text(review(teacher, red, plan.data, scores=("nan",)))
    assert "before you release" in text(review(teacher, red, plan.data, "release", (3,)))
    review(teacher, red, plan.data, scores=(3,))
    review(teacher, classroom.blue, plan.data, scores=(0, 0, 0))
    teacher.pages.post(f"/milestones/{plan.data.pk}/release/")
    assert gradebook(classroom) == {"ada": "", "ben": "", "cy": "0.0"}


def test_an_old_page_does_not_overwrite_a_colleagues_draft(classroom, plan):
    review(classroom.assistant, classroom.red, plan.data, scores=(1, 1, 1))
    refused = review(classroom.instructor, classroom.red, plan.data, scores=(2.5,), edition=0)
    assert "Someone else changed" in text(refused)
    assert 'value="2.5"' in text(refused)
    assert classroom.red.grades.get().draft.total == 3


def test_a_moved_student_is_graded_with_the_team_they_did_the_work_in(classroom, plan):
    teacher = classroom.instructor
    hand_in(classroom.ada, classroom.red, plan.data)
    hand_in(classroom.cy, classroom.blue, plan.data)
    move_student(classroom.student("ben"), classroom.blue, by=teacher.user)
    review(teacher, classroom.blue, plan.data, "release", (1, 1, 1))
    review(teacher, classroom.red, plan.data, "release", (3, 3, 3))
    assert gradebook(classroom) == {"ada": "9.0", "ben": "9.0", "cy": "3.0"}
    assert "9 of 10" in page(classroom.ben, classroom.url())
    assert "Your grade" not in page(classroom.ben, work_url(classroom.blue, plan.data))


def test_the_workbook_keeps_numbers_and_sections_and_lists_the_invited(classroom, plan):
    classroom.import_roster("Email,Name,Student number\ndi@example.org,=Di,0042\n")
    review(classroom.instructor, classroom.red, plan.data, "release", (3, 4, 1.5))
    file = classroom.instructor.pages.get(classroom.url("gradebook.xlsx")).content
    heads, ada, *_, di = openpyxl.load_workbook(io.BytesIO(file)).active.iter_rows()
    assert [cell.value for cell in heads[2:4]] == ["Student number", "Section"]
    assert [cell.value for cell in ada[1:7]] == ["Ada Byron", "007", "A", "Red", None, 8.5]
    assert ada[-1].value == 8.5
    assert (di[1].value, di[1].data_type, di[2].value) == ("=Di", "s", "0042")
    assert "Ada Byron" in page(classroom.instructor, classroom.url("gradebook/"))


def test_the_gradebook_is_for_staff_and_an_assistant_gets_their_own_teams(classroom, plan):
    route = f"/api/v1{classroom.url('gradebook.csv')}"
    assert classroom.ada.api.get(route).status_code == 403
    assert classroom.ada.pages.get(classroom.url("gradebook.csv")).status_code == 403
    assert classroom.outsider.api.get(route).status_code == 404
    classroom.course.staff.get(role="assistant").teams.set([classroom.blue])
    assert list(gradebook(classroom, classroom.assistant)) == ["cy"]
