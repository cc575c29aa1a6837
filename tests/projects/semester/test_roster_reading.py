import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.errors import Refused
from projects.semester.roster.reading import read_roster


def read(content):
    data = content.encode() if isinstance(content, str) else content
    return read_roster(SimpleUploadedFile("roster.csv", data))


def people(content):
    return [
        (it.email, it.name, it.student_number, it.section, it.team) for it in read(content).students
    ]


ZOE = ("zoe@uni.example", "Zoë Na", "007", "01", "Red")
SAM = ("sam@uni.example", "Sam Null", "1200", "02", "Blue")

SAVED = {
    "registrar": "Class list\nPrinted 3 January\n\nStudent #,Last Name,First Name,Sec,E-mail,Team\n"
    "007,Na,Zoë,01,Zoe@Uni.Example,Red\n1200,Null,Sam,02, sam@uni.example ,Blue\n",
    "canvas": "Student,ID,SIS User ID,SIS Login ID,Section,Group Name,Quiz 1 (77)\n"
    "    Points Possible,,,,,,10\n"
    "Zoë Na,51,007,zoe@uni.example,01,Red,9\nSam Null,52,1200,sam@uni.example,02,Blue,7\n",
    "moodle": "First name,Surname,ID number,Section,Email address,Groups\n"
    "Zoë,Na,007,01,zoe@uni.example,Red\nSam,Null,1200,02,sam@uni.example,Blue\n",
    "european excel": "STUDENT EMAIL;NAME;Matrikelnummer;Section;Team (optional)\r\n"
    'zoe@uni.example;Zoë Na;="007";01;Red\r\nsam@uni.example;Sam Null;1200;02;Blue\r\n;;;;\r\n',
    "mail program": "student_id,section,team,email\n"
    "007,01,Red,Zoë Na <ZOE@uni.example>\n1200,02,Blue,Sam Null <sam@uni.example>\n",
    "two addresses": "Advisor email,Name,Email,Student ID,Section,Team\n"
    "a@uni.example,Zoë Na,zoe@uni.example,007,01,Red\n"
    "b@uni.example,Sam Null,sam@uni.example,1200,02,Blue\n",
}


@pytest.mark.parametrize("source", SAVED)
def test_a_roster_reads_the_same_whoever_saved_it(source):
    assert people(SAVED[source]) == [ZOE, SAM]
    assert read(SAVED[source]).problems == ()


def test_a_workbook_keeps_text_numbers_and_gives_whole_ones_no_decimals():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ("Email", "Name", "Student number", "Section", "Team"),
        ZOE,
        (*SAM[:2], 1200, *SAM[3:]),
    ):
        book.active.append(row)
    book.save(file)
    assert people(file.getvalue()) == [ZOE, SAM]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("zoe@uni.example\nsam@uni.example\n", ["", ""]),
        ("Zoë Na <zoe@uni.example>\nSam Null <sam@uni.example>\n", ["Zoë Na", "Sam Null"]),
        ("Zoë Na,zoe@uni.example\nSam Null,sam@uni.example\n", ["Zoë Na", "Sam Null"]),
    ],
)
def test_a_list_with_no_heading_keeps_its_first_student(text, names):
    assert [row[:2] for row in people(text)] == list(zip([ZOE[0], SAM[0]], names, strict=True))


def test_students_with_nothing_but_an_address_are_not_taken_for_notes():
    middle = "".join(f"s{n}@uni.example,Name {n},{n},A,Red\n" for n in range(30))
    text = f"email,name,number,section,team\nfirst@uni.example\n{middle}\nlast@uni.example\n"
    found = [row[0] for row in people(text)]
    assert (found[0], found[-1], len(found)) == ("first@uni.example", "last@uni.example", 32)


def test_each_problem_has_the_line_that_a_spreadsheet_shows():
    roster = read(
        "email,name,status\nnot-an-address,Al,\n\nzoe@uni.example,Zoë,\n,Bo,\n"
        "ZOE@uni.example,Zoë,\nsam@uni.example,Sam,Dropped\n"
    )
    assert [student.email for student in roster.students] == ["zoe@uni.example"]
    assert [problem.line for problem in roster.problems] == [2, 5, 6, 7]
    assert "also on line 4" in roster.problems[2].message


def test_a_row_that_the_reader_cannot_keep_is_reported():
    rows = [f"s{n}@uni.example,{n},{n}" for n in range(20)]
    rows[8] += ",x,y"
    roster = read("\n".join(["email,number,section", *rows]))
    assert len(roster.students) == 19
    assert "line 10" in roster.problems[0].message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,team\nZoë,Red\nSam,Blue\n", "column of email addresses"),
        (b"%PDF-1.7 a class list", "PDF"),
        ("email\n" + "".join(f"s{n}@uni.example\n" for n in range(5_001)), "5,000 rows"),
    ],
    ids=["no addresses", "pdf", "too long"],
)
def test_what_is_no_roster_is_refused_with_the_cause(content, cause):
    with pytest.raises(Refused, match=cause):
        read(content)


@pytest.mark.parametrize(
    "content", ["zoe@uni.example", "zoe@uni.example\r\n", "Zoë Na,zoe@uni.example\n"]
)
def test_one_student_needs_no_heading(content):
    assert [it.email for it in read(content).students] == ["zoe@uni.example"]
