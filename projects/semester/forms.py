from collections.abc import Sequence

import msgspec
from django import forms
from django.core import signing
from django.db.models import QuerySet
from django.http import QueryDict

from diagnostics.errors import Refused
from projects.courses.models import Course, StaffRole
from projects.datasets.models import Split
from projects.semester import sharing
from projects.semester.roster.reading import Roster
from projects.teams.models import Project, by_name

MOST_LOOKS = 100


class RosterForm(forms.Form):
    file = forms.FileField(
        label="Drop the class list here, or choose a file",
        help_text="CSV or Excel, as your registrar, Canvas or Moodle saved it. It needs a column "
        "of email addresses; name, student number, section and team are used if they are there. "
        "You see the changes before they are made.",
        widget=forms.FileInput(attrs={"data-submit-on-change": True}),
    )


def pack_roster(roster: Roster, course: Course) -> str:
    """The preview carries the rows to the import, so that the file need not be stored."""
    return signing.dumps(msgspec.to_builtins(roster), salt=f"roster {course.pk}", compress=True)


def unpack_roster(packed: str, course: Course) -> Roster:
    try:
        return msgspec.convert(signing.loads(packed, salt=f"roster {course.pk}"), Roster)
    except signing.BadSignature:
        raise Refused("This preview is damaged. Upload the roster again.") from None


class TeamNameForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=120)


def _team_choices(course: Course) -> list[tuple[int, str]]:
    return [(team.pk, team.name) for team in by_name(course.projects.all())]


class MoveForm(forms.Form):
    def __init__(self, data: QueryDict | None, course: Course, team_id: int | None) -> None:
        super().__init__(data, initial={"team": team_id})
        self.fields["team"] = forms.ModelChoiceField(
            course.projects.all(),
            required=False,
            help_text="Their work stays with the team that they did it in.",
        )
        self.fields["team"].widget.choices = [("", "No team"), *_team_choices(course)]


class StaffForm(forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)
    role = forms.ChoiceField(
        choices=StaffRole.choices,
        initial=StaffRole.ASSISTANT,
        help_text="Assistants review teams and draft grades. Instructors also run the course.",
    )


class OwnTeamsForm(forms.Form):
    def __init__(self, data: QueryDict | None, course: Course, chosen: Sequence[int]) -> None:
        super().__init__(data, initial={"teams": chosen})
        self.fields["teams"] = forms.ModelMultipleChoiceField(
            course.projects.all(),
            required=False,
            help_text="They see only the teams that you tick. With none ticked, they see all.",
            widget=forms.CheckboxSelectMultiple,
        )
        self.fields["teams"].widget.choices = _team_choices(course)


class CopyForm(forms.Form):
    name = forms.CharField(label="Name of the new course", max_length=120)
    weeks = forms.IntegerField(
        label="Weeks by which its deadlines move",
        help_text="52 is the same week of next year.",
        initial=52,
        min_value=0,
        max_value=520,
    )
    archive = forms.BooleanField(label="Archive this course", required=False)


class LooksForm(forms.Form):
    looks = forms.IntegerField(
        label="Looks at the test set for each team",
        help_text="The leaderboard shows a team's latest. More looks make it more optimistic.",
        initial=1,
        min_value=0,
        max_value=MOST_LOOKS,
    )


class GrantForm(forms.Form):
    reason = forms.CharField(max_length=500)

    def __init__(self, data: QueryDict, teams: QuerySet[Project]) -> None:
        super().__init__(data)
        self.fields["team"] = forms.ModelChoiceField(teams)


class PublishForm(LooksForm):
    name = forms.CharField(label="Name of the task", max_length=120)
    field_order = ["name", "looks"]

    def __init__(self, data: QueryDict | None, split: Split) -> None:
        withheld = sharing.telltale_columns(split)
        super().__init__(data, initial={"name": split.project.name, "withheld": withheld})
        self.fields["withheld"] = forms.MultipleChoiceField(
            label="Columns to withhold from the teams",
            choices=[(name, name) for name in sharing.optional_columns(split)],
            required=False,
            help_text="Any that were found to give the label away, or that name a row, are ticked.",
            widget=forms.CheckboxSelectMultiple,
        )
