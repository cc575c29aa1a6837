from django import forms

from projects.courses.actions import Setup, time_zones
from projects.courses.models import Course


def _zones() -> list[tuple[str, str]]:
    return [("", "Choose one"), *((zone, zone.replace("_", " ")) for zone in time_zones())]


class CourseForm(forms.Form):
    name = forms.CharField(
        label="Course name", help_text="For example, Machine Learning, Spring.", max_length=120
    )
    time_zone = forms.ChoiceField(
        choices=_zones,
        help_text="Deadlines are entered and shown in it.",
        widget=forms.Select(attrs={"data-own-time-zone": True}),
    )
    students_form_teams = forms.BooleanField(
        label="Students who have no team may start or join one",
        initial=Setup.students_form_teams,
        required=False,
    )
    team_size_limit = forms.IntegerField(
        label="Largest team that students may form",
        initial=Setup.team_size_limit,
        min_value=1,
        max_value=100,
    )
    hide_verdicts = forms.BooleanField(
        label="Hide the automatic verdict and advice until a team commits to its own diagnosis",
        required=False,
    )

    @classmethod
    def values_of(cls, course: Course) -> dict[str, object]:
        return {name: getattr(course, name) for name in cls.base_fields}

    def setup(self) -> Setup:
        return Setup(**self.cleaned_data)
