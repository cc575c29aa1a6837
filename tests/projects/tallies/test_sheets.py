import csv
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from projects.tallies.models import Mark
from tests.scenes import post
from tests.tallying import answer, mark, start


def download(person, tally, name):
    return person.pages.get(f"/tallies/{tally.pk}/sheet.{name}").content


def lines(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def bring(person, tally, content, name="sheet.csv"):
    body = {"import": "", "file": SimpleUploadedFile(name, content)}
    return person.pages.post(tally.get_absolute_url(), body, follow=True).text


def saved():
    return sorted(Mark.objects.values_list("item__number", "by", "ticks", "note"))


def test_the_teams_sheet_has_a_line_for_each_example_and_totals(team, tally):
    mark(team.owner, tally, 1, "dark", note="a")
    mark(team.member, tally, 1, note="b")
    mark(team.member, tally, 2, "dark")
    sheet = lines(download(team.member, tally, "csv"))
    assert [line["dark"] for line in sheet[:3]] == ["0.5", "1", ""]
    assert sheet[0]["Notes"] == "owner@example.org: a\nmember@example.org: b"
    assert (sheet[10]["Example"], sheet[10]["dark"]) == ("Share of dev errors", "0.75")


def test_a_finished_tally_is_whole_for_all_but_a_reviewer_who_owes_marks(team, tally):
    people = [team.owner.user.pk, team.member.user.pk]
    team.owner.pages.post(tally.get_absolute_url(), {"reviewers": people, "overlap": 20})
    theirs = [item.number for item in tally.items.filter(reviewers=team.member.user)]
    for item in tally.items.filter(reviewers=team.owner.user):
        mark(team.owner, tally, item.number, "dark", note="too dim")
        if item.number in theirs:
            owed = item.number
    for number in set(theirs) - {owed}:
        mark(team.member, tally, number, "dark")

    def ticked(person):
        return [line["dark"] for line in lines(download(person, tally, "csv"))[:10]].count("1")

    assert [ticked(team.owner), ticked(team.reviewer)] == [10, 10]
    assert ticked(team.member) == len(theirs) - 1


@pytest.mark.parametrize("overlap", [0, 100])
def test_a_sheet_withholds_an_unjudged_example_whoever_it_was_dealt_to(team, tally, overlap):
    people = [team.owner.user.pk, team.member.user.pk]
    team.owner.pages.post(tally.get_absolute_url(), {"reviewers": people, "overlap": overlap})
    number = tally.items.filter(reviewers=team.owner.user).first().number
    mark(team.owner, tally, number, "dark", note="too dim")
    assert b"too dim" not in download(team.member, tally, "csv")


@pytest.mark.parametrize("name", ["csv", "xlsx", "csv?own=1", "xlsx?own=1"])
def test_a_download_imports_as_the_same_marks(team, run, name):
    tally = start(team.owner, run, size=5, categories=["=1+1", "Notes", "née"])
    for number, note in enumerate(["=HYPERLINK(1)", "007", "NA", "two\nlines"], 1):
        mark(team.owner, tally, number, *["=1+1", "Notes", "née"][: number - 1], note=note)
    before, content = saved(), download(team.owner, tally, name)
    Mark.objects.all().delete()
    assert "held 4 marks" in bring(team.owner, tally, content, f"sheet.{name.partition('?')[0]}")
    assert saved() == before


def test_other_peoples_marks_are_not_imported_as_a_second_opinion(team, tally):
    mark(team.owner, tally, 1, "dark")
    assert "were left alone" in bring(team.member, tally, download(team.owner, tally, "csv"))
    assert Mark.objects.count() == 1


def test_a_sheet_made_by_hand_brings_its_own_categories(team, tally):
    content = (
        "Image;Blurry;Dark;Chien égaré;Comments\r\n1;x;;;pitbull\r\n2;;;X;\r\n3;0;;;\r\n4;;;;\r\n"
    )
    bring(team.member, tally, (content + "% of total;33%;0%;33%;\r\n").encode("cp1252"))
    said = answer(team.owner, tally)
    assert said["reviewed"] == 3
    counts = {name: it["count"] for name, it in said["categories"].items()}
    assert counts == {"blurry": 1, "dark": 0, "Chien égaré": 1}


def test_a_sheet_from_before_a_newer_mark_changes_nothing(team, tally):
    book = openpyxl.load_workbook(io.BytesIO(download(team.owner, tally, "xlsx?own=1")))
    book.active["H2"] = book.active["H3"] = 1
    book.save(file := io.BytesIO())
    mark(team.owner, tally, 2, "dark")
    before = saved()
    assert "Example 2 is out of date" in bring(team.owner, tally, file.getvalue(), "sheet.xlsx")
    assert saved() == before


def test_a_bad_sheet_is_refused_whole_with_its_cause(team, tally):
    for content, cause in [
        ("blurry,dark\n1,0\n", "needs a column “Example”"),
        ("Example,blurry,dark,new\n1,1,0,0\n99,1,0,0\n", "no example 99"),
        ("Example,blurry,dark\n1,1,0\n2,maybe,0\n", "Example 2 has “maybe” under “blurry”"),
        ("Example,blurry,dark\n1,1,0\n1,0,1\n", "more than one line"),
        ("Example,blurry\n1,1\n", "no column for the category “dark”"),
        ("Example,Row id,blurry,dark\n1,999999,1,0\n", "from another tally"),
    ]:
        assert cause in bring(team.owner, tally, content.encode())
        assert (saved(), tally.categories.count()) == ([], 2)


def test_an_undivided_tallys_sheet_shows_a_mark_only_after_ones_own(team, tally):
    mark(team.owner, tally, 1, "dark", note="too dim")
    first = lines(download(team.member, tally, "csv"))[0]
    assert (first["dark"], first["Notes"], first["Marked by"]) == ("", "", "")
    mark(team.member, tally, 1, "dark")
    assert b"too dim" in download(team.member, tally, "csv")
    post(team.owner, f"tallies/{tally.pk}/categories/", {"name": "tilted"})
    assert b"too dim" not in download(team.member, tally, "csv")


def test_an_old_team_sheet_cannot_undo_a_newer_mark(team, tally):
    mark(team.owner, tally, 1, "dark")
    old = download(team.owner, tally, "csv")
    mark(team.owner, tally, 1, "blurry")
    for content in (old, old.replace(b"Version", b"VERSION")):
        assert "Example 1 is out of date" in bring(team.owner, tally, content)
    assert answer(team.owner, tally)["categories"]["blurry"]["count"] == 1


def test_a_ticked_line_without_a_number_is_never_dropped_in_silence(team, tally):
    for rows in (",1,0\n2,0,1\n", "#REF!,1,0\n2,0,1\n", "2,0,1\nca. 3,1,0\n", "cat.jpg,1,0\n"):
        shown = bring(team.owner, tally, f"Example,blurry,dark\n{rows}".encode())
        assert "A line with a tick has" in shown
        assert saved() == []
    content = b"Example,blurry,dark\nTotal,1,1\n1.00E+00,1,0\n#2,0,1\nSumme,1,1\n"
    assert "held 2 marks" in bring(team.owner, tally, content)


def test_a_new_column_of_words_is_left_out_and_named(team, tally):
    content = b"Example,File,blurry,dark\n1,cat.jpg,1,0\n2,dog.jpg,0,1\n"
    assert "hold words and no ticks: File" in bring(team.owner, tally, content)
    assert (len(saved()), tally.categories.count()) == (2, 2)
