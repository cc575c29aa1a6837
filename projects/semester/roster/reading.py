"""A roster file as students and problems. Cells stay text, so 007 is still 007."""

import io
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace

from django.core.files.uploadedfile import UploadedFile

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.progress import silent
from diagnostics.reading import ReadOptions
from diagnostics.reading.opening import open_sheet
from diagnostics.reading.sheet import Sheet
from diagnostics.reading.words import Words
from projects.accounts.actions import clean_address
from projects.semester.roster.headings import Field, plain, recognise

# The reader would take a student with little but an address for a note beside the table.
_EVERY_ROW = ReadOptions(first_row=1, last_row=limits.ROWS)
_NAME_AND_ADDRESS = re.compile(r"([^<>]*)<([^<>]*)>")
_NOT_A_STUDENT = {"teacher", "noneditingteacher", "instructor", "ta", "teachingassistant"}
_NOT_ENROLLED = {"dropped", "withdrawn", "deleted", "inactive", "suspended", "waitlisted"}
_NO_TEAM = {"", "-", "none", "n/a", "#n/a", "tbd", "no team", "no group", "no groups", "unassigned"}
_LONGEST = {"name": 100, "student_number": 100, "section": 200, "team": 120}

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Student:
    line: int
    email: str
    name: str = ""
    student_number: str = ""
    section: str = ""
    team: str = ""


@dataclass(frozen=True)
class Problem:
    # None when the message names the lines itself.
    line: int | None
    message: str


@dataclass(frozen=True)
class Roster:
    students: tuple[Student, ...]
    problems: tuple[Problem, ...] = ()
    # The cells of rows that could not be used. Nobody named in them counts as absent.
    doubtful: tuple[str, ...] = ()
    # Which heading was read as what.
    columns: tuple[tuple[Field, str], ...] = ()


def read_roster(file: "UploadedFile[bytes]") -> Roster:
    rows, lost = _rows(file)
    headings, body = _split_off_headings(rows)
    places = recognise(headings)
    places["email"] = _address_column(body, places.get("email"))
    if not headings and len(body[0][1]) == 2:
        places["name"] = 1 - places["email"]
    students: dict[str, Student] = {}
    problems, doubtful = [Problem(None, note) for note in lost], list[str]()
    for line, cells in body:
        given = {field: cells[place] for field, place in places.items()}
        if plain(cells[0]) == "pointspossible" or cells == headings:
            continue  # Canvas's second heading, or the first again on a new page.
        if why := _why_left_out(given):
            problems.append(Problem(line, why))
            continue
        try:
            student = _student(line, given)
        except Refused as refusal:
            problems.append(Problem(line, refusal.message))
            doubtful += [cell.casefold() for cell in (*cells, _name(given)) if cell]
            continue
        if (first := students.setdefault(student.email, student)) is not student:
            problems.append(
                Problem(line, f"{first.email} is also on line {first.line}, which is used.")
            )
    named = tuple((field, headings[place]) for field, place in places.items() if headings)
    return Roster(tuple(students.values()), tuple(problems), tuple(doubtful), named)


def _rows(file: "UploadedFile[bytes]") -> tuple[list[Row], list[str]]:
    """Every row, the heading included, and the reader's word on any that it could not keep."""
    if (file.size or 0) > limits.ROSTER_BYTES:
        limit = limits.ROSTER_BYTES // limits.MB
        raise Refused(f"A roster can be at most {limit} MB.", field="file")
    data, name = file.read(), str(file.name)
    sheet = None
    # A lone line is taken for a heading with no rows. Any other refusal comes again below.
    with suppress(Refused):
        sheet = open_sheet(io.BytesIO(data), name, _EVERY_ROW, silent)
    if sheet is None or any("@" in heading for heading in sheet.columns):
        sheet = open_sheet(io.BytesIO(data), name, replace(_EVERY_ROW, header_line=0), silent)
    if sheet.format == "images":
        raise Refused("This is an archive of images, not a roster.", field="file")
    if len(sheet.places) > limits.ROSTER_ROWS:
        raise Refused(f"A roster can have at most {limits.ROSTER_ROWS:,} rows.", field="file")
    rows = list(zip((sheet.places + 1).tolist(), _cells(sheet), strict=True))
    if sheet.decided.header_line != 0:
        rows.insert(0, (sheet.decided.header_line or 0, list(sheet.columns)))
    return rows, [note for note in sheet.notes if "unclear which cell" in note]


def _cells(sheet: Sheet) -> list[list[str]]:
    columns = []
    for column in sheet.columns.values():
        words = Words.of(column).as_text()
        texts = words.values if words.codes is None else words.values.take(words.codes)
        columns.append([_tidy(text or "") for text in texts.to_pylist()])
    return [list(cells) for cells in zip(*columns, strict=True)]


def _tidy(text: str) -> str:
    # Excel users write ="007" or '007 to keep the zeros.
    text = re.sub(r"""^(?:="(.*)"|'(\d+))$""", r"\1\2", unicodedata.normalize("NFC", text))
    return " ".join(text.replace("\0", "").split())


def _split_off_headings(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The heading is the row that names most columns, among those before the students."""
    known = [0 if "@" in "".join(cells) else len(recognise(cells)) for _, cells in rows[:30]]
    start = next((at for at, (_, cells) in enumerate(rows) if "@" in "".join(cells)), len(rows))
    if max(known) > 1 or any(known[:start]):
        at = known.index(max(known if max(known) > 1 else known[:start]))
        return rows[at][1], rows[at + 1 :]
    return [], rows


def _address_column(body: list[Row], headed: int | None) -> int:
    """By content when no heading says: Canvas keeps addresses under “SIS Login ID”."""
    columns = zip(*(cells for _, cells in body), strict=True)
    counts = [len({cell for cell in column if "@" in cell}) for column in columns]
    if headed is not None and body and (counts[headed] or not any(counts)):
        return headed
    if not any(counts):
        raise Refused(
            "A roster needs a column of email addresses, and this has none.", field="file"
        )
    return counts.index(max(counts))


def _why_left_out(given: dict[Field, str]) -> str | None:
    for field, others in (("role", _NOT_A_STUDENT), ("status", _NOT_ENROLLED)):
        if plain(word := given.get(field, "")) in others:  # type: ignore[call-overload]
            return f"{given['email']} is listed as “{word}”, and is left out."
    return None


def _name(given: dict[Field, str]) -> str:
    first, last, whole = given.get("first", ""), given.get("last", ""), given.get("name", "")
    if first and last:
        return f"{first} {last}"
    # Beside a column for one half, “Name” is the other half.
    if whole and first not in whole:
        return f"{first} {whole}"
    if whole and last not in whole:
        return f"{whole} {last}"
    return whole or first or last


def _student(line: int, given: dict[Field, str]) -> Student:
    address, name = given["email"].rstrip(",;"), _name(given)
    if both := _NAME_AND_ADDRESS.fullmatch(address):
        address, name = both[2], name or both[1].strip(' ",;')
    if not address:
        raise Refused(f"“{name[:100]}” has no address." if name else "This row has no address.")
    team = given.get("team", "")
    student = Student(
        line,
        clean_address(re.sub("(?i)^mailto:", "", address)[:300]),
        name,
        given.get("number", ""),
        given.get("section", ""),
        "" if team.casefold() in _NO_TEAM else team,
    )
    for field, longest in _LONGEST.items():
        if len(getattr(student, field)) > longest:
            raise Refused(f"The {field.replace('_', ' ')} is over {longest} characters long.")
    return student
