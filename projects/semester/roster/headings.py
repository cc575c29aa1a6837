"""What registrars, Canvas, Moodle, Blackboard and people call a roster's columns."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Field = Literal["email", "name", "first", "last", "number", "section", "team", "role", "status"]

# In order of preference: Canvas, for one, has both an "ID" of its own and the registrar's.
_HEADINGS: dict[Field, str] = {
    "email": "email, emailaddress, universityemail, campusemail, schoolemail, primaryemail, mail, "
    "emails, emailid, emailadresse, courriel, correo, correoelectronico, address",
    "name": "fullname, name, displayname, student, sortablename, namelastfirst, lastfirst, "
    "firstnamelastname, firstnamesurname, participant, member, nombrecompleto",
    "first": "preferredfirstname, firstname, first, givenname, givennames, forename, forenames, "
    "firstnames, preferredname, vorname, prenom, nombre",
    "last": "lastname, last, surname, familyname, nachname, nom, apellido, apellidos",
    "number": "studentnumber, studentno, studentnum, studentnr, studentid, studentidnumber, "
    "sisuserid, sisid, idnumber, matriculationnumber, matricno, matrikelnummer, "
    "registrationnumber, regno, rollnumber, rollno, universityid, campusid, emplid, sid, uin, "
    "id, number",
    "section": "section, sections, sectionname, sectionnumber, sectionno, classsection, "
    "coursesection, labsection, sec, sect, tutorial, tutorialgroup, cohort, class",
    "team": "team, teamname, projectteam, teamnumber, teamno, teamid, projectgroup, group, "
    "groupname, groups, groupnumber, groupno, gruppe, groupe, equipe, equipo, grupo",
    "role": "role, roles",
    "status": "enrollmentstatus, enrolmentstatus, registrationstatus, status",
}


def plain(heading: str) -> str:
    """Without case, accents, spaces or punctuation: “Student #” is “studentno”."""
    letters = unicodedata.normalize("NFKD", heading.replace("#", "no")).casefold()
    return re.sub(r"[^a-z0-9]", "", letters)


def recognise(headings: Sequence[str]) -> dict[Field, int]:
    """The place of each field's column."""
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        places.setdefault(plain(heading), place)
    for place, heading in enumerate(headings):
        # “Student email” and “Team (optional)” count, behind any exact heading.
        bare = plain(re.sub(r"\(.*\)", "", heading))
        places.setdefault(bare.removeprefix("student") or bare, place)
    found: dict[Field, int] = {}
    for field, known in _HEADINGS.items():
        if matches := [places[name] for name in known.split(", ") if name in places]:
            found[field] = matches[0]
    return found
